package terminals

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// Another module cannot name anything under internal/.
func TestTheExampleWorksAsAnotherModule(t *testing.T) {
	t.Parallel()
	python, goTool := testenv.Need(t, "python3"), testenv.Need(t, "go")
	f, module, scratch := newFixture(t, "bash"), t.TempDir(), t.TempDir()
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	for name, from := range map[string]string{"main.go": "example_test.go", "go.mod": "../go.mod", "go.sum": "../go.sum"} {
		text, err := os.ReadFile(from)
		require.NoError(t, err)
		f.write(filepath.Join(module, name), strings.NewReplacer(
			"package terminals_test", "package main", "func Example()", "func main()",
			"module berth", "module example\nrequire berth v0.0.0\nreplace berth => "+strconv.Quote(root),
		).Replace(string(text)))
	}
	run := func(dir string, vars []string, argv ...string) string {
		command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		command.Dir, command.Env = dir, vars
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run(module, nil, goTool, "build", "-o", "example", ".")
	run(f.spec.Dir, nil, python, "-m", "venv", "--without-pip", ".venv")

	output := run(f.spec.Dir, append(f.spec.Vars, "TMPDIR="+scratch), filepath.Join(module, "example"))
	assert.Equal(t, "3 "+f.spec.Dir+"/.venv\n <nil>\n", output)
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}
