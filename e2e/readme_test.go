package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/remote/sshtest"
	"berth/internal/testenv"
)

// example returns the first block of a language in one of the project's pages.
func example(t *testing.T, page, language string) string {
	t.Helper()
	text, err := os.ReadFile("../" + page)
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)
	require.NotNil(t, block, "%s has no %s block", page, language)
	return string(block[1])
}

func TestReadmeCommandsRunAndInstallBerth(t *testing.T) {
	t.Parallel()
	lines := strings.Split(strings.TrimSpace(example(t, "README.md", "sh")), "\n")
	require.Len(t, lines, 3)
	try, install, test := lines[0], lines[1], strings.TrimSpace(strings.Split(lines[2], "#")[0])
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	sb := newSandbox(t).in(checkout)
	assert.Contains(t, sb.read(".ci/run"), " "+test+"\n", "CI must run the README's test command")

	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	build, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	flags := os.Getenv("GOFLAGS") + " -buildvcs=false -ldflags=-w" // those of this build, for what is compiled already
	if raceDetector() {
		flags += " -race"
	}
	sb.setenv("GOCACHE="+build, "GOMODCACHE="+modules, "GOPROXY=off", "GOFLAGS="+flags)
	require.Zero(t, sb.launch(sb.program("go", "telemetry", "off")).wait().code) // or it leaves a process
	output, err := sb.program("sh", "-c", install).CombinedOutput()
	require.NoError(t, err, "%s", output)

	s := sb.onScreen(80, 24, sb.program("sh", "-c", try))
	s.shows(prompt)
	s.send(prefix + "?")
	s.shows("new tab")
	s.send("q")
	s.hides("new tab")
	s.send(prefix + "d")
	assert.Zero(t, s.wait().code)
	sb.bin = sb.home + "/go/bin/berth"
	assert.Equal(t, "t1", sb.run("--", "true").Terminal)
}

func TestReadmeSessionPrintsWhatItShows(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "python3")
	var script, want strings.Builder
	for line := range strings.Lines(example(t, "README.md", "console")) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			script.WriteString(command)
		} else {
			want.WriteString(line)
		}
	}
	sb := newSandbox(t)
	sb.open("--show") // the tab that trying berth has left
	assert.Equal(t, result{stdout: want.String()}, sb.launch(sb.program("sh", "-c", script.String())).wait().unhurried())
	sb.onScreen(120, 24, sb.program("sh", "-c", "cd app && berth")).shows("hello app/.venv")
}

// anchors returns the names by which links reach a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(text), -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestEveryPageIsListedAndEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	linked := map[string]bool{}
	for _, page := range append(pages, "../README.md", "../CONTRIBUTING.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(string(link[1]), filepath.Base(page)))
			if assert.FileExists(t, target, "%s links to it", page) && link[2] != nil {
				assert.Contains(t, anchors(t, target), string(link[2]), "%s links to it in %s", page, target)
			}
			linked[target] = linked[target] || page == "../README.md"
		}
	}
	for _, page := range pages {
		assert.True(t, linked[page], "the README does not list %s", page)
	}
}

func TestRecipes(t *testing.T) {
	t.Parallel()
	const page, failure = "docs/running.md", "1 failed"
	project := func(t *testing.T, programs ...string) *sandbox {
		t.Parallel()
		for _, program := range append(programs, "pytest") {
			testenv.Need(t, program)
		}
		sb := newSandbox(t).in("app")
		sb.write("test_sum.py", "def test_sum():\n    assert 1 + 1 == 3\n")
		return sb
	}

	t.Run("Neovim", func(t *testing.T) {
		sb := project(t, "nvim")
		s := sb.onScreen(120, 24, sb.program("nvim", "-u", sb.write("init.lua", example(t, page, "lua")), "test_sum.py"))
		s.shows("def test_sum")
		s.send(`\t`)
		s.shows("tests failed: 1")
		s.send(":copen\r")
		s.shows("test_sum.py|2| assert (1 + 1) == 3")
		s.send(":qa\r")
		s.wait()
	})
	t.Run("VS Code", func(t *testing.T) {
		sb := project(t)
		text := strings.ReplaceAll(example(t, page, "json"), "${workspaceFolder}", sb.dir)
		task := decode[struct {
			Tasks []struct{ Args []string }
		}](t, text).Tasks[0]
		ran := sb.in(sb.home).berth(task.Args...)
		assert.Equal(t, 1, ran.code)
		assert.Contains(t, ran.stdout, failure)
	})
	t.Run("Make", func(t *testing.T) {
		sb := project(t, "make")
		sb.write("Makefile", example(t, page, "make"))
		for _, ran := range []result{sb.launch(sb.program("make", "test")).wait(), sb.berth("run", "--", "make", "test")} {
			assert.Equal(t, 2, ran.code)
			assert.Contains(t, ran.stdout, failure)
		}
		assert.Len(t, sb.ls(), 1)
	})
	t.Run("MCP", func(t *testing.T) {
		sb := project(t)
		entry := decode[struct {
			MCPServers map[string]struct{ Args []string }
		}](t, example(t, "docs/mcp.md", "json")).MCPServers["berth"]
		assert.Contains(t, sb.mcpThrough(sb.command(entry.Args...)).call("run", `{"command": "pytest -q"}`).Output, failure)
	})
	t.Run("ssh", func(t *testing.T) {
		sb := project(t)
		server := sshtest.Start(t, sshtest.Options{Vars: sb.env})
		// A session starts in the account's real home folder.
		line := strings.NewReplacer("ssh host", "ssh -F "+server.Config+" "+sshtest.Host, "--cwd app", "--cwd "+sb.dir).Replace(example(t, page, "sh"))
		ran := sb.launch(sb.program("sh", "-c", line)).wait()
		assert.Equal(t, 1, ran.code, ran.stderr)
		assert.Contains(t, ran.stdout, failure)
		assert.Equal(t, "idle", sb.ls()[0].State)
	})
}
