package environ

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/testenv"
)

func (s *site) pin(spec, dir string) {
	s.t.Helper()
	err := s.Pin(s.t.Context(), s.query(spec, dir))
	require.NoError(s.t, err)
}

func TestOrderOfAuto(t *testing.T) {
	s := parallelSite(t)
	s.mkdir("sub/deep")
	s.venv("~/.venv")
	s.mkdir("venv") // a package of that name
	assert.Empty(t, s.auto(""), "the home folder is no project")
	s.mkdir("~/.git")
	assert.Equal(t, s.home+"/.venv", s.auto(""), "unless it is a repository")
	require.NoError(t, os.Remove(s.home+"/.git"))

	active := s.venv("~/active")
	s.vars.set("VIRTUAL_ENV", active)
	assert.Equal(t, active, s.auto(""))
	assert.Equal(t, active, s.auto("."))
	assert.Empty(t, s.auto("sub"), "not the caller's directory")

	assert.Equal(t, s.venv("venv"), s.auto("sub/deep"))
	assert.Equal(t, s.venv(".venv"), s.auto(""))
	s.mkdir("nested/.git")
	assert.Empty(t, s.auto("nested"), "the search ends at a repository's root")
	nearest := s.venv("sub/venv")
	assert.Equal(t, nearest, s.auto("sub/deep"))

	s.pin("~/.venv", "")
	assert.Equal(t, s.home+"/.venv", s.auto("sub/deep"))
	s.pin("none", "sub")
	assert.Empty(t, s.auto("sub/deep"))
	s.pin("auto", "sub")
	require.NoError(t, os.RemoveAll(s.home+"/.venv"))
	s.refuses("auto", "pinned for "+s.dir, "does not exist")
	s.pin("auto", "")
	assert.Equal(t, nearest, s.auto("sub/deep"))
}

func TestPinsAreSharedAndVersioned(t *testing.T) {
	s := parallelSite(t)
	prefix := s.venv("~/env")
	var racers sync.WaitGroup
	for i := range 4 {
		dir := s.mkdir(fmt.Sprint(i))
		racers.Go(func() {
			err := NewResolver(s.pins.file, nil).Pin(t.Context(), s.query(prefix, dir))
			assert.NoError(t, err)
		})
	}
	racers.Wait()
	for i := range 4 {
		assert.Equal(t, prefix, s.auto(fmt.Sprint(i)))
	}
	const newer = `{"version":99,"data":0}`
	s.write(s.pins.file, newer)
	err := s.Pin(t.Context(), s.query("none", ""))
	require.ErrorContains(t, err, "newer berth")
	assert.Equal(t, []string{newer}, readLines(s.pins.file))
}

func TestAutoPassesOverWhatIsCheckedIn(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string][]string{
		"version 2": {"init", "add -f ."},
		"version 3": {"init", "add -f -N ."},
		"version 4": {"init", "add -f .", "update-index --index-version 4"},
		"split":     {"init", "add -f .", "update-index --split-index"},
		"sha256":    {"init --object-format=sha256", "add -f ."},
		"work tree": {"init --separate-git-dir ../elsewhere", "add -f ."},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelSite(t)
			s.write("a/"+strings.Repeat("long", 50), "")
			s.write("kept/.venv/.gitkeep", "")
			s.write("kept/.venvrc", "")
			checkedIn := s.venv("sub/.venv")
			s.link(s.venv("~/outside"), "linked/.venv")
			for _, command := range prepare {
				s.tool("git", strings.Fields(command)...)
			}
			for _, dir := range []string{"sub", "linked"} {
				resolved := s.resolve("auto", dir)
				assert.Empty(t, resolved.Env.ID)
				require.Len(t, resolved.Notes, 1)
				assert.Contains(t, resolved.Notes[0], s.path(dir+"/.venv")+": it is checked into the repository")
			}
			assert.Equal(t, s.venv("kept/.venv"), s.auto("kept"))
			assert.Equal(t, checkedIn, s.resolve("sub/.venv", "sub").Env.ID, "it may be asked for")
			if name != "split" {
				s.tool("git", "rm", "-rf", "--cached", "sub")
				assert.Equal(t, checkedIn, s.auto("sub"))
			}
		})
	}
}

func TestADamagedIndexIsNoProofOfSafety(t *testing.T) {
	s := parallelSite(t)
	s.write("some/file", "")
	s.tool("git", "init")
	s.tool("git", "add", ".")
	s.tool("git", "update-index", "--index-version", "4")
	whole, err := os.ReadFile(s.path(".git/index"))
	require.NoError(t, err)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 0xff
		for _, data := range [][]byte{whole[:i], flipped} {
			require.NotPanics(t, func() { _, _ = parseIndex(data, 20, func([]byte) {}) })
		}
	}
	s.venv(".venv")
	s.write(".git/index", string(whole[:60]))
	assert.Contains(t, s.resolve("auto", "").Notes[0], "may be checked into")
}

func TestAutoPassesOverAnotherUsers(t *testing.T) {
	s := parallelSite(t)
	foreign := "/usr" // somebody else's, unless this is root
	if os.Geteuid() == 0 {
		foreign = s.venv("~/theirs")
		require.NoError(t, os.Chown(foreign, 12345, 12345))
		s.link(foreign, "sub/.venv")
		own := s.venv(".venv")
		resolved := s.resolve("auto", "sub")
		assert.Equal(t, own, resolved.Env.ID)
		assert.Contains(t, resolved.Notes[0], "another user (uid 12345) owns it")
		s.dir = s.mkdir("~/empty")
	}
	s.vars.set("VIRTUAL_ENV", foreign)
	resolved := s.resolve("auto", "")
	assert.Empty(t, resolved.Env.ID)
	assert.Contains(t, resolved.Notes[0], "another user")
}

func TestBadSpecsAndDirectories(t *testing.T) {
	s := parallelSite(t)
	s.mkdir("plain")
	s.refuses("./plain", s.path("plain")+" is not an environment: it has no pyvenv.cfg or conda-meta")
	s.refuses("plain", "it has no pyvenv.cfg")
	s.refuses(".venv", "does not exist")
	s.refuses("nothing", `no environment is called "nothing"`)
	s.refuses("/bin/sh", "not an environment")

	s.definitions = map[string]Definition{"plain": {}, "both": {}}
	assert.Equal(t, "plain", s.resolve("plain", "").Env.ID, "a folder that is no environment is no rival")
	s.venv("both")
	s.refuses("both", "ambiguous", "[env.both]", s.path("both"))
	assert.Equal(t, s.path("both"), s.resolve("./both", "").Env.ID)
	s.venv("none")
	assert.Equal(t, Env{}, s.resolve("none", "").Env)

	s.write(".venv/pyvenv.cfg", "")
	s.link("/gone/python3", ".venv/bin/python")
	s.refuses("auto", s.path(".venv")+" is broken")

	for dir, want := range map[string]string{"missing": "no such directory", ".venv/pyvenv.cfg": "is not a directory"} {
		_, err := s.Resolve(s.query("none", dir))
		assert.True(t, fault.Is(err, fault.BadDirectory))
		assert.ErrorContains(t, err, want)
	}
}

func TestSurveyTellsWhy(t *testing.T) {
	s := parallelSite(t)
	s.mkdir(".conda")
	s.venv(".venv")
	s.venv("venv")
	s.write("pyproject.toml", "")
	s.write("poetry.lock", "")
	s.write("poetry.toml", "virtualenvs.in-project = false")
	s.mkdir("~/.conda/envs/science/conda-meta")
	s.definitions = map[string]Definition{"box": {SSH: "host"}}
	survey, err := s.Survey(s.query("", ""))
	require.NoError(t, err)
	var got []string
	for _, c := range survey.Candidates {
		if !strings.HasPrefix(c.Spec, "/opt/conda") {
			got = append(got, fmt.Sprint(c.Env.Kind, "|", c.Chosen, "|", c.Problem))
		}
	}
	assert.Equal(t, []string{"poetry|false|not created yet: run 'poetry install'", "|false|poetry is set not to use it", "venv|true|",
		"|false|it has no pyvenv.cfg or conda-meta", "ssh|false|", "conda|false|"}, got)
	assert.Equal(t, s.path("venv"), survey.Env.ID)
	assert.Equal(t, "a folder of the project", survey.Why)
}

func TestOtherFolderNames(t *testing.T) {
	s := parallelSite(t)
	s.write(".env", "A=1\n")
	s.mkdir("env")
	other := s.venv(".venv-3.12")
	survey, err := s.Survey(s.query("", ""))
	require.NoError(t, err)
	assert.Empty(t, survey.Env.ID)
	assert.Equal(t, Candidate{Env: Env{ID: other, Label: ".venv-3.12", Kind: Venv}, Spec: other, Source: projectFolder}, survey.Candidates[0])

	assert.Equal(t, s.venv("env"), s.auto(""))
	assert.Equal(t, s.venv("sub/.env"), s.auto("sub"))
	s.link("/no/such/venv", ".venv")
	s.refuses("auto", s.path(".venv")+" is broken", "/no/such/venv")
}

func TestDeactivated(t *testing.T) {
	s := parallelSite(t)
	s.dir = s.mkdir("~/app")
	s.tool(s.python(), "-m", "venv", "--without-pip", ".venv")
	s.write(".envrc", "export SECRET=1 LANG=C; PATH_add tools; . .venv/bin/activate")
	after := func(line string, args ...string) []string {
		v := variables(strings.Split(s.tool("bash", append([]string{"-c", line + "; env"}, args...)...), "\n"))
		require.NotEqual(t, s.vars.get("PATH"), v.get("PATH"))
		v = Deactivated(v)
		v.unset("_", "PWD", "SHLVL")
		return v
	}
	assert.ElementsMatch(t, s.vars, after(". .venv/bin/activate"))
	s.tool("direnv", "allow")
	assert.ElementsMatch(t, s.vars, after(`eval "$("$0" export bash)"`, testenv.Need(t, "direnv")))
	s.mkdir("env/conda-meta")
	s.write("env/etc/conda/activate.d/x.sh", `export DATA=$CONDA_PREFIX/share CONDA_BACKUP_LANG=$LANG LANG=C`)
	s.vars.set("MAMBA_ROOT_PREFIX", s.mkdir("~/mamba"))
	v := variables(after(`eval "$("$0" shell activate -s bash ./env)"`, testenv.Need(t, "micromamba")))
	v.dropPath(s.home + "/mamba/condabin")
	assert.ElementsMatch(t, s.vars, v)
}

func TestEnvSurvivesJSON(t *testing.T) {
	env := Env{ID: "/a\xff", Label: "\xfe", Kind: SSH, Far: &Far{SSH: "box"}}
	data, err := json.Marshal(env)
	require.NoError(t, err)
	var back Env
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, env, back)
}

// BenchmarkWarm measures what every run pays, beside the cheapest helper program there is.
func BenchmarkWarm(b *testing.B) {
	s := newSite(b)
	s.write("src/pkg/file", "")
	s.tool("git", "init")
	s.tool("git", "add", ".")
	s.venv(".venv")
	s.mkdir("conda/conda-meta")
	s.write("conda/etc/conda/activate.d/x.sh", "export X=1")
	s.write(".env", strings.Repeat("NAME=value\n", 20))
	s.definitions = map[string]Definition{"named": {Base: ".venv", Files: []string{".env"}}}
	for name, q := range map[string]Query{"auto": s.query("auto", ""), "auto below": s.query("auto", "src/pkg"),
		"none found": s.query("auto", s.mkdir("~/a/b")), "conda": s.query("./conda", ""), "named": s.query("named", "")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				resolved, err := s.Resolve(q)
				if err == nil {
					_, err = s.Activation(b.Context(), resolved.Env, resolved.Dir, q.Vars)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("peer: true", func(b *testing.B) {
		for b.Loop() {
			s.tool("true")
		}
	})
}
