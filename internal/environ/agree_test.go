package environ

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// These tests take the right answer from the tool that is installed.

// install puts a tool in the site's PATH.
func (s *site) install(tool string) {
	s.link(testenv.Need(s.t, tool), "~/bin/"+tool)
	s.vars.set("PATH", s.home+"/bin:"+s.vars.get("PATH"))
}

func (s *site) realVenv(names ...string) {
	s.tool(s.python(), append([]string{"-m", "venv", "--without-pip"}, names...)...)
}

func TestAutoAgreesWithUV(t *testing.T) {
	s := parallelSite(t)
	s.dir = s.mkdir("~/workspace")
	project := func(dir, more string) {
		s.write(dir+"/pyproject.toml", fmt.Sprintf("[project]\nname = 'p-%s'\nversion = '1'\n%s", filepath.Base(s.path(dir)), more))
	}
	project(".", `[tool.uv.workspace]
members = ["packages/*", "./libs/**/[x-z]?/", "deep/*/*"]
exclude = ["packages/no", "deep/*"]`)
	dirs := []string{"packages/a", "packages/no", "packages/a/examples/b", "packages/.hidden/c", "libs/x1", "libs/q/r/y2", "libs/w3", "deep/d/e"}
	s.link(s.python(), "~/.pyenv/versions/3/bin/python")
	for _, dir := range dirs {
		project(dir, "")
		s.write(dir+"/.python-version", "3\n")
	}
	s.realVenv("packages/a/venv", "libs/x1/.venv")
	s.mkdir("libs/x1/.git")
	for _, moved := range []string{"", "build/env"} {
		s.vars.set("UV_PROJECT_ENVIRONMENT", moved)
		for _, dir := range dirs {
			want := s.tool("uv", "run", "--offline", "--python", s.python(), "--directory", dir, "printenv", "VIRTUAL_ENV")
			assert.Equal(t, want, s.auto(dir), dir)
		}
	}
}

func TestAWorkspaceThatCannotBeReadStopsAuto(t *testing.T) {
	s := parallelSite(t)
	root := s.write("pyproject.toml", "[tool.uv.workspace]\nmembers = 'app\n")
	s.venv(".venv")
	s.write("app/pyproject.toml", "")
	leftover := s.venv("app/.venv")
	assert.Equal(t, leftover, s.auto("app"), "without uv.lock the file may have nothing to do with uv")
	s.write("uv.lock", "")
	assert.Equal(t, s.path(".venv"), s.auto(""), "the root's own environment does not depend on it")
	s.dir = s.path("app")
	s.refuses("auto", root+":2")
	s.write("uv.lock", "")
	assert.Equal(t, leftover, s.auto(""), "a member has no lock file of its own")
}

func TestAWorkspacesCheckedInVenvIsPassedOverInASubmodule(t *testing.T) {
	s := parallelSite(t)
	s.write("pyproject.toml", "tool.uv.workspace.members = ['sub']")
	s.venv(".venv")
	s.tool("git", "init")
	s.tool("git", "add", "-f", ".")
	s.write("sub/pyproject.toml", "")
	s.mkdir("sub/.git")
	resolved := s.resolve("auto", "sub")
	assert.Empty(t, resolved.Env.ID)
	assert.Contains(t, strings.Join(resolved.Notes, ""), "checked into the repository")
}

func TestAutoAgreesWithPoetry(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*site){
		"a .venv": func(s *site) { s.realVenv(".venv") },
		"not in the project": func(s *site) {
			s.realVenv(".venv")
			s.write("~/.config/pypoetry/config.toml", "[virtualenvs]\nin-project = false\n")
		},
		"a variable over the file": func(s *site) {
			s.realVenv(".venv")
			s.write("~/.config/pypoetry/config.toml", "[virtualenvs]\nin-project = true\n")
			s.vars.set("POETRY_VIRTUALENVS_IN_PROJECT", "0")
		},
		"one folder in terms of another, beside a leftover venv": func(s *site) {
			s.realVenv("venv")
			s.write("~/.config/pypoetry/config.toml", "cache-dir = '{data-dir}/c'\ndata-dir = '"+s.home+"/data'\nvirtualenvs.path = '{cache-dir}/v'\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelSite(t)
			s.vars.set("XDG_CONFIG_HOME", s.home+"/.config")
			s.write("pyproject.toml", "[tool.poetry]\nname = 'app'\nversion = '1'\ndescription = ''\nauthors = []\n[tool.poetry.dependencies]\npython = '^3'\n")
			s.write("poetry.toml", "[virtualenvs.options]\nno-pip = true\nno-setuptools = true\n")
			prepare(s)
			said := strings.Split(s.tool("poetry", "run", "printenv", "VIRTUAL_ENV"), "\n")
			assert.Equal(t, said[len(said)-1], s.auto(""))
		})
	}
}

func TestPoetrysFolders(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ system, vars, want string }{
		{"linux", "POETRY_VIRTUALENVS_PATH={data-dir}/v", "~/.local/share/pypoetry/v"},
		{"linux", "POETRY_VIRTUALENVS_PATH={data-dir}/v XDG_DATA_HOME=~/x", "~/x/pypoetry/v"},
		{"linux", "POETRY_VIRTUALENVS_PATH={data-dir}/v POETRY_HOME=~/p", "~/p/v"},
		{"darwin", "", "~/Library/Caches/pypoetry/virtualenvs"},
		{"darwin", "POETRY_VIRTUALENVS_PATH={data-dir}/v", "~/Library/Application Support/pypoetry/v"},
		{"darwin", "XDG_CACHE_HOME=~/x", "~/x/pypoetry/virtualenvs"},
		{"darwin", "XDG_CONFIG_HOME=~/x", "~/configured"},
		{"darwin", "XDG_CACHE_HOME=~/x", "~/Library/Caches/pypoetry/virtualenvs"}, // an older Poetry's
	} {
		s := newSite(t)
		s.vars = append(s.vars, strings.Fields(tc.vars)...)
		s.write("~/x/pypoetry/config.toml", "virtualenvs.path = '~/configured'")
		want := s.venv(tc.want + "/app-" + pathHash(s.dir) + "-py3.12")
		got, _ := findPoetryOn(tc.system, s.dir, s.vars)
		assert.Equal(t, want, got.path, tc)
	}
}

func TestAutoAgreesWithPipenv(t *testing.T) {
	s := parallelSite(t)
	s.install("pipenv")
	s.write("Pipfile", "[packages]\n")
	assert.Empty(t, s.auto(""))
	s.vars.set("VIRTUALENV_NO_SEED", "1")
	s.venv("venv")
	outside := s.tool("pipenv", "--python", s.python(), "run", "printenv", "VIRTUAL_ENV")
	assert.Equal(t, Env{ID: outside, Label: "pipenv", Kind: Pipenv}, s.resolve("auto", "").Env, "not the leftover venv")
	assert.Equal(t, outside, s.pythonPrefix("auto"))

	s.vars.set("WORKON_HOME", "~/envs")
	s.write(".venv", "chosen\n")
	assert.Equal(t, s.venv("~/envs/chosen"), s.auto(""))
	require.NoError(t, os.Remove(s.path(".venv")))

	require.NoError(t, os.Rename(outside, s.home+"/envs/"+filepath.Base(outside)))
	assert.Equal(t, s.home+"/envs/"+filepath.Base(outside), s.auto(""))
	s.realVenv(".venv")
	assert.Equal(t, s.tool("pipenv", "--venv"), s.auto(""))
	s.vars.set("PIPENV_VENV_IN_PROJECT", "0")
	assert.Equal(t, s.tool("pipenv", "--venv"), s.auto(""))
}

// The answers are those of each release, of which only one can be installed.
func TestPipenvsReleasesChooseDifferently(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		release, variable, pipfile string
		outside                    bool
	}{
		{release: "2022.12.19"},
		{release: "2022.12.19", variable: "0"},
		{release: "2025.0.4"},
		{release: "2025.0.4", variable: "off", outside: true},
		{release: "2026.8.0", outside: true},
		{release: "2026.8.0", variable: "1"},
		{release: "2026.8.0", pipfile: "[pipenv]\nvenv_in_project = true"},
	} {
		s := newSite(t)
		require.NoError(t, os.Chmod(s.write("~/pipx/bin/pipenv", ""), 0o755))
		s.mkdir("~/pipx/lib/python3.12/site-packages/pipenv-" + tc.release + ".dist-info")
		s.vars.set("PATH", filepath.Dir(s.link(s.home+"/pipx/bin/pipenv", "~/bin/pipenv")))
		s.vars.set("PIPENV_VENV_IN_PROJECT", tc.variable)
		s.write("Pipfile", tc.pipfile)
		want := s.venv(pipenvOutside(s.dir, s.vars))
		if inside := s.venv(".venv"); !tc.outside {
			want = inside
		}
		assert.Equal(t, want, s.auto(""), tc)
	}
}

func TestEnvironmentYMLIsYAML(t *testing.T) {
	s := parallelSite(t)
	s.write("~/.condarc", `{"envs_dirs": ["~/a, b"]}`)
	want := filepath.Dir(s.mkdir("~/a, b/science/conda-meta"))
	for _, text := range []string{
		"name : science", "name:\n  science\n", "'name': \"science\"", "{name: science, dependencies: []}",
		"---\n  name: >-\n    science\n  channels: []\n", "x: &n science\nname: *n", "name:\tscience\t# why",
		"\uFEFFname: science\r\n", "about: |\n  name: other\nname: science\n",
	} {
		s.write("environment.yml", text)
		assert.Equal(t, want, s.auto(""), "%q", text)
	}
	for _, text := range []string{"", "- name: science", "name:\ndependencies: []", "variables:\n  name: science"} {
		s.write("environment.yml", text)
		assert.Empty(t, s.auto(""), "%q", text)
	}
	s.refuses("auto", s.write("environment.yml", "name: science\nchannels: a: b\n"), "line 2")
	s.refuses("auto", s.write("environment.yml", "name: science\nname: other\n"), "line 2")
}

func TestAFileThatCannotBeReadStopsAutoWhereItDecides(t *testing.T) {
	s := parallelSite(t)
	s.vars.set("PATH", "") // Pipenv is then taken to be current
	pipfile := s.write("Pipfile", "[pipenv]\nvenv_in_project\u00a0= true\n")
	outside := s.venv(pipenvOutside(s.dir, s.vars))
	assert.Equal(t, outside, s.auto(""), "the only one")
	s.venv(".venv")
	s.refuses("auto", pipfile+":2")

	s.dir = s.mkdir("~/other")
	s.write("environment.yml", "name: science\n")
	s.mkdir("~/miniforge3/conda-meta")
	condarc := s.write("~/.condarc", "```yaml\nenvs_dirs: [~/envs]\n```\n")
	prefix := filepath.Dir(s.mkdir("~/envs/science/conda-meta"))
	s.refuses("auto", condarc)
	s.write("~/.conda/environments.txt", prefix+"\n")
	assert.Equal(t, prefix, s.auto(""), "found without it")
}

func TestTheKeysOfPyvenvCfgTakeAnyLetterCase(t *testing.T) {
	s := parallelSite(t)
	s.venv(".venv")
	s.write(".venv/pyvenv.cfg", "Home = /bin\r\nUV = 0.5.1\r\n")
	assert.Equal(t, UV, s.resolve("auto", "").Env.Kind)
}
