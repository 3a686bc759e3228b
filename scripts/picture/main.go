// Picture draws the pictures of the README and the tour. It builds berth, uses it in a pty with a
// throwaway HOME, and writes what the screen shows to docs/. It needs bash, git, curl and python3.
//
//	go run ./scripts/picture
package main

import (
	"errors"
	"log"
	"os"
	"time"
)

// setUp makes two projects, of which one has a venv, tests and three more work trees.
const setUp = `
mkdir -p src/api src/web
for project in api web; do
  git -C src/$project init -q -b main
  git -C src/$project commit -q --allow-empty -m first
done
for branch in login search docs; do git -C src/api worktree add -q -b $branch ../$branch/api; done
cat >bin/agent <<'END'
#!/bin/sh
printf '\033]7501;state=%s:app=agent:msg=%s\a' "$1" "$(printf %s "$2" | base64)"
exec sleep 600
END
chmod +x bin/agent
python3 -m venv --without-pip src/api/.venv
cat >src/api/tests.py <<END
import sys, unittest
class Api(unittest.TestCase):
    def test_venv(self): self.assertNotEqual(sys.prefix, sys.base_prefix)
    def test_json(self): self.assertIsNotNone(__import__("json"))
END
`

// otherSessions gives the sidebar a stand-in agent in each work tree, and a run that has failed.
const otherSessions = `
berth run --cwd src/login/api --no-wait -- agent blocked:kind=permission 'Allow the edit to auth/session.py?'
berth run --cwd src/search/api --no-wait -- agent working:progress=40 Indexing
berth run --cwd src/docs/api --no-wait -- agent done 'Wrote 3 pages'
! berth run --cwd src/web -- false
`

func main() {
	log.SetFlags(0)
	tour, err := os.ReadFile("docs/tour.md")
	if err == nil {
		err = errors.Join(
			asNewUser(func(u *user) error { return u.follow(string(tour), u.savePicture) }),
			asNewUser((*user).drawReadmePicture),
		)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// savePicture draws the screen once it is still, since marks and titles follow the text.
func (u *user) savePicture(name string) error {
	for last := ""; ; time.Sleep(2 * time.Second) {
		svg := draw(u.freeze())
		if svg == last {
			return os.WriteFile("docs/"+name, []byte(svg), 0o644)
		}
		last = svg
	}
}

func (u *user) drawReadmePicture() error {
	if err := errors.Join(u.script(setUp), u.attach("src/api", "exec berth")); err != nil {
		return err
	}
	if err := errors.Join(u.press("", `api \$`), u.script(otherSessions)); err != nil {
		return err
	}
	for _, step := range [][2]string{
		{"\x02b", `(?s)session.py.*Indexing.*3 pages`},
		{"\x02\"", `(?s)api \$.*api \$`},
		{"cd ..\r", `src \$`},
		{"\x0cberth run --cwd api -- python -m unittest; echo $?\r", `│OK\n.*│0\n.*src \$`},
	} {
		if err := u.press(step[0], step[1]); err != nil {
			return err
		}
	}
	return u.savePicture("berth.svg")
}
