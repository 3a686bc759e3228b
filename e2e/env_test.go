package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// envPrefix asks the python that a run finds where it lives.
func (sb *sandbox) envPrefix(key ...string) string {
	sb.t.Helper()
	return sb.id(append(append([]string{"run"}, key...), "--", "python", "-c", "import sys; print(sys.prefix)")...)
}

// envVar gives a variable as a run sees it, or "unset".
func (sb *sandbox) envVar(name string, key ...string) string {
	sb.t.Helper()
	return sb.id(append(append([]string{"run"}, key...), "--", "sh", "-c", `echo "${`+name+`-unset}"`)...)
}

// envType types a line as a person does, and waits until the shell has carried it out.
func (sb *sandbox) envType(terminal, line string) {
	sb.t.Helper()
	done := sb.root + "/typed"
	sb.ok("send", terminal, "--enter", line+"; echo done >"+done)
	sb.eventually("the shell has run "+line, func() bool { return sb.read(done) != "" })
	require.NoError(sb.t, os.Remove(done))
	sb.waitState(terminal, "idle")
}

// envRefused checks that a run fails with a message that holds the words, and that nothing starts.
func (sb *sandbox) envRefused(spec string, words ...string) {
	sb.t.Helper()
	r := sb.berth("run", "--env", spec, "--", "touch", sb.path("started"))
	assert.Equal(sb.t, 125, r.code, "--env %s", spec)
	for _, word := range words {
		assert.Contains(sb.t, r.stderr, word)
	}
	assert.NoFileExists(sb.t, sb.path("started"))
}

func TestEnvSpellingsShareATerminal(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	venv, second := sb.venv(".venv"), sb.venv("second")
	require.NoError(t, os.Symlink(sb.dir, sb.home+"/link"))
	for _, spec := range []string{".venv", ".venv/", ".venv/bin/python", ".venv/bin/activate", venv, "../link/.venv", "auto"} {
		r := sb.run("--env", spec, "--", "true")
		assert.Equal(t, []string{"t1", venv}, []string{r.Terminal, r.Env}, spec)
	}
	assert.Equal(t, second, sb.envPrefix("--env", "second/bin/python"))
	assert.Len(t, sb.ls(), 2)
}

func TestEnvCreatedDuringARunLeavesThatRunAlone(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tool("mkfifo", "gate")
	long := sb.start("run", "--", "sh", "-c", "echo begun; cat gate")
	long.waitStdout("begun")
	assert.Equal(t, sb.venv(".venv"), sb.envPrefix())
	require.NoError(t, os.WriteFile(sb.path("gate"), []byte("unharmed\n"), 0o600))
	assert.Equal(t, result{stdout: "begun\nunharmed\n"}, long.wait().unhurried())
}

func TestEnvMovedVenvIsActiveWhateverThePersonTyped(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.venv("old/.venv")
		require.NoError(t, os.Rename(sb.path("old"), sb.path("it's [a] & b é")))
		other := sb.venv("other")
		sb = sb.in("it's [a] & b é")
		venv, seen := sb.path(".venv"), sb.root+"/seen"
		sb.open()
		sb.envType("t1", "command -v python >"+seen)
		assert.Equal(t, venv+"/bin/python\n", sb.read(seen), "active before any run")

		sb.envType("t1", "cd /; deactivate; env >"+seen)
		assert.NotContains(t, sb.read(seen), venv)
		assert.Equal(t, venv, sb.envPrefix())

		activate := ". " + other + "/bin/activate"
		if sb.shell == "fish" {
			activate = "source " + other + "/bin/activate.fish"
		}
		sb.envType("t1", activate)
		assert.Equal(t, venv, sb.envPrefix())
		assert.Equal(t, 1, strings.Count(sb.envVar("PATH"), venv), "PATH does not grow")
		assert.Len(t, sb.ls(), 1)

		require.NoError(t, os.RemoveAll(venv))
		sb.envRefused(".venv", venv)
	})
}

func TestEnvEachKindGivesItsOwnInterpreter(t *testing.T) {
	t.Parallel()
	// An empty prefix has no Python, and installing one would take the network.
	furnish := func(sb *sandbox, prefix string) string {
		require.NoError(sb.t, os.Symlink(sb.python(), sb.mkdir(prefix+"/bin")+"/python"))
		return prefix
	}
	for kind, create := range map[string]func(sb *sandbox) string{
		"uv": func(sb *sandbox) string {
			sb.tool("uv", "venv", "--offline", "--python", sb.python())
			return sb.path(".venv")
		},
		"poetry": func(sb *sandbox) string {
			sb.write("pyproject.toml", "[tool.poetry]\nname = 'app'\nversion = '1'\ndescription = ''\nauthors = []\n[tool.poetry.dependencies]\npython = '^3'\n")
			sb.write("poetry.toml", "[virtualenvs.options]\nno-pip = true\nno-setuptools = true\n")
			_, prefix, _ := strings.Cut(sb.tool("poetry", "env", "use", sb.python()), "Using virtualenv: ")
			return prefix
		},
		"pipenv": func(sb *sandbox) string {
			sb.write("Pipfile", "[packages]\n")
			return sb.with("VIRTUALENV_NO_SEED=1").tool("pipenv", "--python", sb.python(), "run", "printenv", "VIRTUAL_ENV")
		},
		"conda": func(sb *sandbox) string {
			sb.write("environment.yml", "name: science\n")
			sb.tool("micromamba", "create", "--yes", "--offline", "--root-prefix", sb.home+"/micromamba", "--name", "science")
			return furnish(sb, sb.home+"/micromamba/envs/science")
		},
		"pixi": func(sb *sandbox) string {
			sb.write("pixi.toml", "[workspace]\nname = 'app'\nchannels = []\nplatforms = ['linux-64', 'linux-aarch64', 'osx-64', 'osx-arm64']\n")
			sb.tool("pixi", "install")
			return furnish(sb, sb.path(".pixi/envs/default"))
		},
		"pyenv": func(sb *sandbox) string {
			sb.write(".python-version", "3.99\n")
			return furnish(sb, sb.home+"/.pyenv/versions/3.99.1")
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			prefix := create(sb)
			found := decode[envsJSON](t, sb.ok("envs", "--json"))
			assert.Equal(t, []string{prefix, kind}, []string{found.Env, found.Kind})
			interpreter := []string{"run", "--", "python", "-c", "import sys; print(sys.executable)"}
			assert.Equal(t, prefix+"/bin/python", sb.id(interpreter...))
			sb.envType("t1", "cd /; deactivate; echo $PATH >"+sb.path("path"))
			assert.NotContains(t, sb.read("path"), prefix)
			assert.Equal(t, prefix+"/bin/python", sb.id(interpreter...))
			assert.Len(t, sb.ls(), 1)
		})
	}
}

func TestEnvCondaScriptsNeedNoInit(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		prefix := sb.path("prefix")
		sb.tool("micromamba", "create", "--yes", "--offline", "--prefix", prefix)
		script := sb.write("prefix/etc/conda/activate.d/x.sh", "echo no licence >&2; return 1")
		sb.envRefused(prefix, script, "no licence")
		sb.eventually("no terminal is left", func() bool { return len(sb.ls()) == 0 })

		sb.write(script, `export X="in $CONDA_PREFIX"`)
		assert.Equal(t, "in "+prefix, sb.envVar("X", "--env", prefix))
		sb.write(script, "exit 3")
		sb.envRefused(prefix, script, "exit status 3")
	})
}

func TestEnvVariableFilesAreReadForEveryRun(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		venv := sb.venv(".venv")
		sb.configure("[env.app]\nbase = 'auto'\nfiles = ['.env']\npath = ['tools']\nvars = { ODD = \"it's $HOME `id` \\\\\" }\nsetup = 'echo once >>setups'\n")
		sb.write("tools/show", "#!/bin/sh\necho \"${A-unset} ${B-unset} $ODD $VIRTUAL_ENV\"\n")
		show := func() string { return sb.id("run", "--env", "app", "--", "show") }
		sb.write(".env", "\ufeffexport A='one'\r\nB=two # comment\r\n")
		assert.Equal(t, "one two it's $HOME `id` \\ "+venv, show())
		sb.write(".env", "A=new\n")
		assert.Equal(t, "new unset it's $HOME `id` \\ "+venv, show())
		assert.Equal(t, "once\n", sb.read("setups"))
		assert.Len(t, sb.ls(), 1)
		assert.Equal(t, "unset", sb.envVar("A"), "auto loads no .env")

		// A terminal that a run inside the environment creates does not inherit it.
		nested := sb.berth("run", "--env", "app", "--", "berth", "run", "--env", "none", "--", "sh", "-c", `echo "${A-unset} ${VIRTUAL_ENV-unset}"`)
		assert.Equal(t, result{stdout: "unset unset\n"}, nested.unhurried())

		sb.write(".env", "A=1\nB='open\n")
		sb.envRefused("app", sb.path(".env")+":2")
	})
}

func TestEnvMaySetNamesThatAShellOwns(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.configure("[env.app]\nfiles = ['.env']\n")
		sb.write(".env", "UID=4321\nGID=4322\nUSERNAME=nobody\nstatus=draft\n")
		assert.Equal(t, "4321\n4322\nnobody\ndraft\n", sb.ok("run", "--env", "app", "--", sb.python(), "-c",
			"import os\nfor name in 'UID GID USERNAME status'.split(): print(os.environ.get(name))"))
		assert.Equal(t, strconv.Itoa(os.Getuid())+"\n"+strconv.Itoa(os.Getgid()), sb.id("run", "--env", "app", "-c", "id -u; id -g"))
		assert.Equal(t, "7", sb.id("run", "--env", "app", "-e", "UID=7", "--", "printenv", "UID"))
		assert.Equal(t, "ran", sb.id("run", "--env", "app", "--", sb.write("a=b", "#!/bin/sh\necho ran")))
		assert.Equal(t, "usage", sb.run("-e", "UID=7", "-c", "true").ErrorCode)
	})
}

func TestEnvMaySetEveryNameThatTheShellKnows(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		list := map[string]string{"bash": "compgen -v", "zsh": "print -l ${(k)parameters}", "fish": "set -n"}[sb.shell]
		if list == "" {
			list = "set | cut -d= -f1"
		}
		if sb.shell == "zsh" {
			sb.startup("plugins=(git); typeset -A colours")
		}
		known := strings.Fields(sb.ok("run", "-c", list))
		// Left out: what any program needs, what a file cannot set, and what berth sets for a run.
		left := regexp.MustCompile(`\W|PAGER|GIT_EDITOR|^(\d|_|BERTH_|LC_|GO|(PATH|HOME|TERM|LANG|PWD|OLDPWD|SHLVL|PS1)$)`)
		var entries []string
		for _, name := range slices.DeleteFunc(append(known, "PROMPT", "COLUMNS"), left.MatchString) {
			entries = append(entries, name+"=$(touch executed) a")
		}
		sb.write(".env", strings.Join(entries, "\n"))
		sb.configure("[env.app]\nfiles = ['.env']\n")
		for range 2 {
			assert.Subset(t, strings.Split(sb.ok("run", "--env", "app", "--", "env"), "\n"), entries)
		}
		sb.waitCapture("t2", prompt)
		assert.NoFileExists(t, sb.path("executed"))
		assert.Equal(t, "77", sb.id("run", "--env", "app", "-e", "COLUMNS=77", "--", "printenv", "COLUMNS"))
		assert.Len(t, sb.ls(), 2)
	})
}

func TestEnvCondaReplacesTheOneThatIsActive(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		for _, name := range []string{"base", "typed", "key"} {
			sb.tool("micromamba", "create", "--yes", "--offline", "--prefix", sb.path(name))
			sb.write(name+"/bin/only-"+name, "#!/bin/sh\n")
		}
		hook := `eval "$(micromamba shell hook --shell ` + map[string]string{"bash": "bash", "zsh": "zsh", "sh": "posix"}[sb.shell] + `)"`
		if sb.shell == "fish" {
			hook = "micromamba shell hook --shell fish | source"
		}
		sb.startup(hook + "\nmicromamba activate " + sb.path("base"))
		status := func(name string) int { return sb.berth("run", "--env", "./key", "--", "only-"+name).code }
		assert.Equal(t, []int{0, 127}, []int{status("key"), status("base")})
		sb.envType("t1", "deactivate; command -v only-base >seen")
		assert.Equal(t, sb.path("base/bin/only-base")+"\n", sb.read("seen"))

		require.Zero(t, status("key"))
		sb.envType("t1", "micromamba activate "+sb.path("typed"))
		assert.Equal(t, []int{0, 127, 127}, []int{status("key"), status("base"), status("typed")})
	})
}

func TestEnvFailedSetupStartsNothing(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.configure("[env.fails]\nsetup = 'echo no licence; false'\n[env.unfinished]\nsetup = 'if true'\n")
		sb.envRefused("fails", "set-up line", "no licence")
		sb.envRefused("unfinished", "set-up line")
	})
}

func TestEnvHookedToolsAreInEffect(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"direnv", "mise"} {
		for _, shell := range []string{"bash", "zsh", "fish"} {
			t.Run(tool+" in "+shell, func(t *testing.T) {
				t.Parallel()
				sb := newShellSandbox(t, shell)
				venv := sb.venv(".venv")
				sb.write("rival/python", "#!/bin/sh\necho rival\n")
				hook := "direnv hook " + shell
				if tool == "mise" {
					hook = "mise activate " + shell
					sb.setenv("MISE_OFFLINE=1")
					sb.write("mise.toml", "[env]\nX = 'set'\n_.path = ['rival']\n")
					sb.tool("mise", "trust")
				} else {
					sb.write(".envrc", "export X=set; PATH_add rival")
					sb.tool("direnv", "allow")
				}
				if shell == "fish" {
					sb.startup(hook + " | source")
				} else {
					sb.startup(`eval "$(` + hook + `)"`)
				}
				both := []string{"run", "--", "python", "-c", "import os, sys; print(os.environ.get('X'), sys.prefix)"}
				assert.Equal(t, "set "+venv, sb.id(both...))
				sb.envType("t1", "cd /")
				sb.envType("t1", "env >"+sb.path("outside"))
				assert.NotContains(t, sb.read("outside"), "X=set")
				for range 2 {
					assert.Equal(t, "set "+venv, sb.id(both...))
				}
				assert.Len(t, sb.ls(), 1)
			})
		}
	}
}

// envAgent starts an ssh-agent that holds a key with that comment.
func (sb *sandbox) envAgent(name string) (*process, *sandbox) {
	sb.t.Helper()
	socket, key := filepath.Join(sb.root, name+".sock"), filepath.Join(sb.root, name)
	agent := sb.launch(sb.program(testenv.Need(sb.t, "ssh-agent"), "-D", "-a", socket))
	agent.waitStdout("Agent pid")
	caller := sb.with("SSH_AUTH_SOCK="+socket, "DISPLAY=:"+name)
	caller.tool("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", key)
	caller.tool("ssh-add", key)
	return agent, caller
}

func TestEnvAgentAndDisplayFollowTheLatestCaller(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		const ask = "ssh-add -l; printenv DISPLAY"
		if sb.withoutTimeLimits(); sb.shell == "zsh" {
			// The client comes before the prompt is back.
			sb.startup("precmd() { while [[ -e hold ]]; do sleep 0.02; done }")
		}
		first, a := sb.envAgent("agent-a")
		assert.Regexp(t, `agent-a.*\n:agent-a\n`, a.ok("run", "-c", ask))
		first.signal(os.Kill)

		second, b := sb.envAgent("agent-b")
		assert.Regexp(t, `agent-b.*\n:agent-b\n`, b.ok("run", "-c", ask+"; touch hold"))
		second.signal(os.Kill)

		third, c := sb.envAgent("agent-c")
		defer third.signal(os.Kill)
		s := c.attach("attach")
		s.until("the client has the terminal", func(string) bool { return s.raw.String() != "" })
		s.send(ask + "\r")
		require.NoError(t, os.Remove(sb.path("hold")))
		s.shows("agent-c (ED25519)")
		s.shows(":agent-c")
		assert.Len(t, sb.ls(), 1)
	})
}
