package environ

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestVenvHasOneIDAndSurvivesAMove(t *testing.T) {
	s := parallelSite(t)
	s.tool(s.python(), "-m", "venv", "--without-pip", ".venv", "other")
	want := s.path(".venv")
	s.link(s.dir, "~/link")
	for _, spec := range []string{"auto", "", ".venv", ".venv/", "./.venv/.", ".venv/bin", ".venv/bin/python", ".venv/bin/python3",
		".venv/bin/activate", want, "~/link/.venv", "../link/.venv/bin/python", "other/../.venv"} {
		assert.Equal(t, Env{ID: want, Label: ".venv", Kind: Venv}, s.resolve(spec, "").Env, spec)
	}
	assert.Equal(t, s.path("other"), s.resolve("other/bin/python", "").Env.ID)
	assert.Equal(t, s.path("other"), s.resolve("other", "").Env.ID)
	s.vars.set("PYTHONHOME", "/nowhere")
	assert.Equal(t, want, s.pythonPrefix("auto"))

	env := s.resolve("auto", "").Env
	require.NoError(t, os.Rename(s.dir, s.home+"/moved"))
	s.dir = s.home + "/moved"
	assert.Equal(t, s.path(".venv"), s.pythonPrefix("auto"))
	_, err := s.Activation(t.Context(), env, s.dir, s.vars)
	require.ErrorContains(t, err, want+" is gone")
}

func TestUV(t *testing.T) {
	s := parallelSite(t)
	s.write("pyproject.toml", "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3'\n")
	s.write(".python-version", "3\n")
	s.mkdir("~/.pyenv/versions")
	assert.Empty(t, s.auto(""), "uv must be able to run before it has made the environment")
	s.tool("uv", "sync", "--offline", "--python", s.python())
	assert.Equal(t, UV, s.resolve("auto", "").Env.Kind)
	assert.Equal(t, s.path(".venv"), s.pythonPrefix("auto"))

	s.vars.set("UV_PROJECT_ENVIRONMENT", "build/env")
	s.tool("uv", "sync", "--offline", "--python", s.python())
	assert.Equal(t, s.path("build/env"), s.pythonPrefix("auto"))
}

func TestPoetry(t *testing.T) {
	s := parallelSite(t)
	s.write("pyproject.toml", "[tool.poetry]\nname = 'My_App'\nversion = '1'\ndescription = ''\nauthors = []\n[tool.poetry.dependencies]\npython = '^3'\n")
	s.write("poetry.toml", "[virtualenvs.options]\nno-pip = true\nno-setuptools = true\n")
	assert.Empty(t, s.auto(""))
	said := strings.Split(s.tool("poetry", "env", "use", s.python()), "Using virtualenv: ")
	want := said[len(said)-1]
	assert.Equal(t, Env{ID: want, Label: "poetry", Kind: Poetry}, s.resolve("auto", s.mkdir("src")).Env)
	assert.Equal(t, want, s.pythonPrefix("auto"))

	stem, _, _ := strings.Cut(filepath.Base(want), "-py3")
	s.venv(filepath.Dir(want) + "/" + stem + "-py2.7")
	assert.Equal(t, want, s.auto(""), "the one that `poetry env use` chose")

	require.NoError(t, os.Rename(filepath.Dir(want), s.home+"/elsewhere"))
	s.write("poetry.toml", "virtualenvs.path = '~/elsewhere'")
	assert.Equal(t, s.home+"/elsewhere/"+filepath.Base(want), s.auto(""))
	require.NoError(t, os.Remove(s.home+"/elsewhere/envs.toml"))
	s.refuses("auto", "pyproject.toml is ambiguous", "-py2.7")
	s.refuses("auto", s.write("pyproject.toml", "[tool.poetry]\nname = My_App\n")+":2")
	s.refuses("auto", s.write("poetry.toml", "\n\n[virtualenvs\n")+":3")
}

func TestCondaByNameAndPrefix(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"conda", "mamba", "micromamba"} {
		t.Run(tool, func(t *testing.T) {
			s := parallelSite(t)
			s.write("~/.condarc", "channels: []\nenvs_dirs:\n  - ~/my envs  # first\npkgs_dirs: [~/pkgs]\n")
			s.mkdir("~/my envs")
			s.tool(tool, "create", "--yes", "--offline", "--quiet", "--name", "science")
			prefix := s.home + "/my envs/science"
			s.link(s.python(), prefix+"/bin/python")
			s.write(prefix+"/etc/conda/activate.d/x.sh", `export X="$CONDA_DEFAULT_ENV in $CONDA_PREFIX"`)
			assert.Equal(t, prefix, s.resolve("science", "").Env.ID)
			v := s.activated(prefix + "/bin/python")
			assert.Equal(t, prefix+"/bin", v.path()[0])
			assert.Equal(t, v.get("CONDA_DEFAULT_ENV")+" in "+prefix, v.get("X"))

			s.write("environment.yml", "# ours\r\nname: 'science'\r\ndependencies:\r\n  - name: other\r\n")
			assert.Equal(t, prefix, s.auto(""))
			s.mkdir("~/micromamba/envs/science/conda-meta")
			s.refuses("science", "ambiguous", prefix, "micromamba/envs/science")
			s.refuses("auto", "environment.yml", "ambiguous")
		})
	}
}

// On macOS env starts without the DYLD_ variables, as the one in this test does without any.
func TestCondaScriptsMaySetTheLoadersVariables(t *testing.T) {
	s := parallelSite(t)
	s.write("a.sh", "export DYLD_LIBRARY_PATH='/a b'")
	listing := strings.ReplaceAll(sourceScripts, "/usr/bin/env -0", "/usr/bin/env -0 -i")
	cmd := exec.Command(testenv.Need(t, "bash"), "-c", listing, "sh", s.dir+"/a.sh")
	output, err := cmd.Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), "\x00DYLD_LIBRARY_PATH=/a b\x00")
}

func TestCondaScriptsRunOnceUntilTheirInputsChange(t *testing.T) {
	s := parallelSite(t)
	prefix := filepath.Dir(s.mkdir("env/conda-meta"))
	s.write("env/conda-meta/state", `{"env_vars": {"FROM_STATE": "s", "GONE": "***unset***"}}`)
	s.write("env/etc/conda/env_vars.d/p.json", `{"FROM_PACKAGE": "p", "GONE": "1"}`)
	s.write("env/etc/conda/activate.d/a.sh", `echo noise; echo x >>"$HOME/count"; cd /
export LIBS="$CONDA_PREFIX/lib:$LIBS" PATH="/extra:$PATH" LINES2="a

b"; unset DROPPED
[ -d /nowhere ] && export NEVER=1
`)
	count := func() int { return len(readLines(s.home + "/count")) }
	s.vars = append(s.vars, "LIBS=mine", "DROPPED=1")
	env := s.resolve("env", "").Env
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			_, err := s.Activation(t.Context(), env, s.dir, s.vars)
			assert.NoError(t, err)
		})
	}
	racers.Wait()
	s.vars.set("UNRELATED", "1")
	v := s.activated("env")
	assert.Equal(t, 1, count())
	assert.Subset(t, v, []string{"LIBS=" + prefix + "/lib:mine", "FROM_STATE=s", "FROM_PACKAGE=p", "LINES2=a\n\nb",
		"PATH=/extra:" + prefix + "/bin:/usr/bin:/bin"})
	assert.Empty(t, v.get("DROPPED")+v.get("GONE")+v.get("PWD"))
	assert.ElementsMatch(t, s.vars, Deactivated(v))

	s.vars.set("LIBS", "theirs")
	assert.Equal(t, prefix+"/lib:theirs", s.activated("env").get("LIBS"))
	s.write("env/etc/conda/activate.d/b.sh", "export LATER=1")
	assert.Equal(t, "1", s.activated("env").get("LATER"))
	assert.Equal(t, 3, count())

	for _, failing := range []string{"echo no licence >&2; return 1", "echo no licence; exit 3", "echo no licence; exit 0", "echo no licence; false"} {
		s.refuses("env", s.write("env/etc/conda/activate.d/b.sh", failing), "no licence")
	}
}

func TestCondaVariablesAreCondasOwn(t *testing.T) {
	s := parallelSite(t)
	s.write("env/conda-meta/history", "")
	s.write("env/etc/conda/env_vars.d/p.json", `{"PORT": "1", "KEPT": "é"}`)
	s.write("env/conda-meta/state", `{"env_vars": {"PORT": 8080, "RATE": 0.5, "DEBUG": true, "lower": "x"}}`)
	theirs := s.tool("conda", "shell.posix", "activate", "./env")
	v := s.activated("env")
	for name, want := range map[string]string{"PORT": "8080", "RATE": "0.5", "DEBUG": "True", "LOWER": "x", "KEPT": "é"} {
		assert.Equal(t, want, v.get(name))
		assert.Contains(t, theirs, "export "+name+"='"+want+"'")
	}

	s.write("env/conda-meta/state", "")
	assert.Equal(t, "1", s.activated("env").get("PORT"))
	s.refuses("env", s.write("env/conda-meta/state", "{\"env_vars\": {\n\"A\": \"1\",\n}}\n")+":3: ")
	s.refuses("env", s.write("env/etc/conda/env_vars.d/p.json", `["A=1"]`)+": expected an object")
}

func TestPixi(t *testing.T) {
	s := parallelSite(t)
	s.vars.set("PATH", s.vars.get("PATH")+":"+filepath.Dir(testenv.Need(t, "pixi")))
	const manifest = "[workspace]\nname = 'app'\nchannels = []\nplatforms = ['linux-64', 'linux-aarch64', 'osx-64', 'osx-arm64']\n" +
		"[environments]\ntest = ['test']\n[feature.test.activation.env]\nONLY = 'test'\n[activation]\nscripts = ['on.sh']\n"
	s.write("pixi.toml", manifest)
	s.write("on.sh", "export X=1; echo x >>$HOME/count")
	assert.Empty(t, s.auto(""))
	s.tool("pixi", "install", "--all")
	prefix := s.path(".pixi/envs/default")
	assert.Equal(t, Env{ID: prefix, Label: "pixi", Kind: Pixi}, s.resolve("auto", "").Env)
	v := s.activated("auto")
	assert.Equal(t, []string{prefix + "/bin", prefix, "1", ""}, []string{v.path()[0], v.get("CONDA_PREFIX"), v.get("X"), v.get("ONLY")})
	ran := readLines(s.home + "/count")
	assert.Equal(t, v, s.activated("auto"))
	assert.Equal(t, ran, readLines(s.home+"/count"), "a warm activation starts no pixi")
	assert.Equal(t, "test", s.activated(".pixi/envs/test").get("ONLY"))

	s.write("on.sh", "export X=22")
	assert.Equal(t, "22", s.activated("auto").get("X"))
	s.write("on.sh", "echo no licence >&2; exit 3")
	_, err := s.Activation(t.Context(), s.resolve("auto", "").Env, s.dir, append(s.vars, "TOKEN=hunter2"))
	require.ErrorContains(t, err, "no licence")
	assert.NotContains(t, err.Error(), "=")
	s.refuses("auto", s.write("pixi.toml", "\n[workspace")+":2: expected")
	s.refuses("auto", s.write("pixi.toml", "[workspace]\nname = app\n")+":2:8: invalid TOML value")
	s.refuses("auto", s.write("pixi.toml", strings.Replace(manifest, "\n", "\nunknown = 1\n", 1))+":2:1: Unexpected keys")
}

func TestPyenv(t *testing.T) {
	s := parallelSite(t)
	s.write(".python-version", "3.9\n")
	assert.Empty(t, s.auto(""), "without pyenv the file is somebody else's")
	for _, version := range []string{"3.9.2", "3.9.18", "3.9.19rc1", "3.90.1"} {
		s.link(s.python(), "~/.pyenv/versions/"+version+"/bin/python")
	}
	s.venv("~/.pyenv/versions/3.9.2/envs/tools")
	s.link("3.9.2/envs/tools", "~/.pyenv/versions/tools")
	s.write(".python-version", "2.1\n")
	s.refuses("auto", ".python-version asks for Python 2.1")
	s.write(".python-version", "system\n")
	assert.Empty(t, s.auto(""))

	for text, version := range map[string]string{"3.9.2": "3.9.2", "3.9\r\n": "3.9.18", "# ours\n3.90\n3.9.2\n": "3.90.1", "tools\n": "3.9.2/envs/tools",
		"2.1\n3.9.2\n": "3.9.2"} {
		s.write(".python-version", text)
		python, _ := s.activated("auto").program("python")
		assert.Equal(t, s.home+"/.pyenv/versions/"+version+"/bin/python", python, "%q", text)
		// Neither apt nor conda-forge has pyenv everywhere, so it gives a second opinion where it can.
		if _, err := exec.LookPath("pyenv"); err == nil {
			assert.Equal(t, filepath.Dir(python), canonical(filepath.Dir(s.tool("pyenv", "which", "python"))), "%q", text)
		}
	}
}
