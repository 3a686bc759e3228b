package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const projectWithEnv = `name = "shop"
[env]
files = [".env"]
vars = { MODE = "dev" }
path = ["bin"]
setup = "touch $HOME/set-up"
`

func (sb *sandbox) writeProjectWithEnv() {
	sb.write("berth.toml", projectWithEnv)
	sb.write(".env", "SECRET=one\n")
	sb.write("bin/tool", "#!/bin/sh\necho \"$MODE $SECRET ${VIRTUAL_ENV##*/}\"\n")
}

func TestAProjectsFileAppliesNothingUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.writeProjectWithEnv()
	s := uiAttach(sb, 100, 24)
	s.bar("try berth up")
	assert.Equal(t, 127, sb.run("--", "tool").code())
	assert.Equal(t, "-", s.ask("echo -$MODE"))
	sb.ok("__complete", "run", "--name", "")
	assert.NoFileExists(t, sb.home+"/set-up")
	sb.sessionsAre("s1 project: t1")

	assert.Contains(t, sb.ok("trust"), "berth.toml is accepted")
	s.hides("berth up")
	sb.sessionsAre("s1 shop: t1")
	assert.Equal(t, "dev one \n", sb.ok("run", "--", "tool"))
	assert.FileExists(t, sb.home+"/set-up")

	sb.ok("trust", "--revoke")
	s.bar("try berth up")
	sb.sessionsAre("s1 project: t1")
	assert.Equal(t, 127, sb.run("--", "tool").code())
}

func TestAProjectsEnvLiesOnTopOfAuto(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.configure("[env.staging]\nvars = { STAGE = 'yes' }\n")
		sb.writeProjectWithEnv()
		venv := sb.venv("packages/api/.venv")
		sb.ok("trust")

		run := sb.run("--cwd", "packages/api", "--", "tool")
		assert.Equal(t, []string{"dev one .venv\n", venv}, []string{run.Output, run.Env})
		for _, step := range [][2]string{{"auto", "dev\n"}, {"none", ""}, {"auto", "dev\n"}, {"staging", ""}, {venv, ""}} {
			assert.Equal(t, step[1], sb.run("--env", step[0], "--", "printenv", "MODE").Output, "--env %s", step[0])
		}
		assert.Equal(t, "dev\n", sb.ok("run", "-c", "berth run -- printenv MODE"), "inside a run")
		assert.Equal(t, "-\n", sb.ok("run", "--", "berth", "run", "--cwd", sb.mkdir("../other"), "--", "sh", "-c", "echo -$MODE$SECRET"), "it stays in its project")
		assert.Equal(t, "dev one ", sb.answer(sb.do("new-tab --cwd . --env auto"), "tool"))

		sb.ok("envs", "--use", "staging")
		assert.Equal(t, "dev yes\n", sb.ok("run", "--", "sh", "-c", "echo $MODE $STAGE"), "on top of a pin")
	})
}

func TestARunFailsWhileAChangedEnvIsNotAccepted(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.writeProjectWithEnv()
	sb.mkdir("sub")
	sb.ok("trust")
	sb.write("berth.toml", "\uFEFF# a comment\r\n"+strings.ReplaceAll(projectWithEnv, "\n", "\r\n")+"[service.new]\nrun = 'true'\n")
	assert.Equal(t, "dev one \n", sb.ok("run", "--", "tool"), "[env] itself is the same")

	changed := strings.Replace(projectWithEnv, "dev", "test", 1)
	for _, text := range []string{changed, `name = "shop"`, "[env", ""} {
		if sb.write("berth.toml", text); text == "" {
			require.NoError(t, os.Remove(sb.path("berth.toml")))
		}
		r := sb.in("sub").berth("run", "--", "touch", "ran")
		assert.Equal(t, 125, r.code, text)
		assert.Regexp(t, `(?s)\[env\].*(berth trust|Correct the file)`, r.stderr)
		assert.NoFileExists(t, sb.path("sub/ran"))
		sb.ok("run", "--env", "none", "--", "true")
	}
	assert.Contains(t, sb.ok("trust"), "is gone")
	sb.ok("run", "--", "true")

	sb.write("berth.toml", changed)
	shell := sb.open("--name", "to-mend-it").ID
	assert.Contains(t, sb.ok("capture", shell, "--scrollback"), "so this shell is without it")
	assert.Equal(t, "-", sb.answer(shell, "echo -$MODE"))
	sb.ok("trust")
	assert.Equal(t, "test one \n", sb.ok("run", "--", "tool"))
	sb.write("berth.toml", projectWithEnv)
	assert.Equal(t, "dev one \n", sb.ok("run", "--", "tool"), "as on another branch, which was accepted before")
}

func TestAProjectFileWithAMistakeOrOfAnotherUserIsRefused(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.refuses(1, "bad_config", "trust")
	sb.write("berth.toml", "[service.api]\nrun = 'true'\nafter = ['bd']\n[worktree]\ncopy = ['../x']\n[env]\nssh = 'box'\n")
	checked := sb.berth("config", "check", "berth.toml")
	assert.Equal(t, 1, checked.code)
	assert.Regexp(t, `^berth.toml:3: .*no service bd\nberth.toml:5: .*within the project\nberth.toml:7: env.ssh: .*\n$`, checked.stderr)
	assert.Contains(t, sb.refuses(1, "bad_config", "trust"), "berth.toml:3: ")
	sb.write("Procfile", "web: true\nworker\n")
	assert.Contains(t, sb.berth("config", "check", "Procfile").stderr, "Procfile:2: ")

	sb.write("berth.toml", projectWithEnv)
	assert.Equal(t, "berth.toml has no mistakes\n", sb.ok("config", "check", "berth.toml"))
	if os.Geteuid() == 0 { // nobody else can give a file away
		require.NoError(t, os.Chown(sb.path("berth.toml"), 65534, 65534))
		assert.Contains(t, sb.refuses(1, "bad_config", "trust"), "another user")
		sb.ok("run", "--", "true")
	}
}
