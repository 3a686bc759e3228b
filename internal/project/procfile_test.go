package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/layout"
)

func TestAProcfileGivesServicesAsForemanRunsThem(t *testing.T) {
	dir := t.TempDir()
	path, variables := filepath.Join(dir, "Procfile"), filepath.Join(dir, VariableFile)
	require.NoError(t, os.WriteFile(path, []byte("\uFEFFweb: serve -b 0:$PORT # here\r\n\r\n# old: x\r\n  release :migrate\r\n"), 0o600))
	require.NoError(t, os.WriteFile(variables, []byte("A=1\nB=${A}${C}\n"), 0o600))
	file, err := LoadProcfile(path, []string{"C=2"})
	require.NoError(t, err)
	digest := file.Services[0].DotEnv
	other, err := LoadProcfile(path, []string{"C=3"})
	require.NoError(t, err)
	assert.NotEqual(t, digest, other.Services[0].DotEnv)
	assert.Equal(t, []Service{
		{Name: "web", Run: "serve -b 0:$PORT # here", DotEnv: digest, Port: Port{true, 5000}, Vars: map[string]string{"PS": "web.1"}},
		{Name: "release", Run: "migrate", Once: true, DotEnv: digest, Port: Port{true, 5100}, Vars: map[string]string{"PS": "release.1"}},
	}, file.Services)

	require.NoError(t, os.WriteFile(variables, []byte("PORT=3000\n"), 0o600))
	file, err = LoadProcfile(path, []string{"PORT=1"})
	require.NoError(t, err)
	assert.Equal(t, []Port{{Number: 3000}, {Number: 3100}}, []Port{file.Services[0].Port, file.Services[1].Port})
	assert.NotContains(t, file.Services[1].Vars, "PORT")

	require.NoError(t, os.Remove(variables))
	for _, port := range []string{"0", "http", "65500"} {
		_, err = LoadProcfile(path, []string{"PORT=" + port})
		assert.ErrorContains(t, err, "cannot be the first port")
	}
}

func TestAProcfilesMistakeHasItsLine(t *testing.T) {
	for text, want := range map[string]mistake{
		"# nothing\n":         {1, "there is no process; a line reads name: command"},
		"a: x\nb:\n":          {2, "b needs a command, without a NUL"},
		"a-b: x\n\na_b: y\n":  {3, "a_b is there twice"},
		"a: x\nserve http://": {2, "a line reads name: command, and a name has only letters, digits, _, - and ."},
	} {
		_, mistakes := parseProcfile(text)
		assert.Equal(t, []mistake{want}, mistakes, text)
	}
}

// Whatever a Procfile and a tab hold is the same in the file that is drafted from them.
func FuzzDraft(f *testing.F) {
	f.Add("web.1: echo \"a\" 'b' \\ \x1b é\nrelease: migrate", "printf '%s\\n' \"$A\"\nexit")
	f.Fuzz(func(t *testing.T, procfile, line string) {
		services, mistakes := parseProcfile(procfile)
		if mistakes != nil || !utf8.ValidString(procfile+line) || strings.Contains(line, "\x00") {
			return
		}
		tabs := []Tab{{Name: `a "b"`, Layout: layout.MainLeft, Panes: []Pane{{Line: line}, {}, {Service: services[0].Name}}}}
		file, mistakes := parse(Draft(File{Services: services, Tabs: tabs}))
		require.Empty(t, mistakes)
		assert.Equal(t, tabs, file.Tabs)
		for i, s := range services {
			assert.Equal(t, []any{s.Name, s.Run, s.Once}, []any{file.Services[i].Name, file.Services[i].Run, file.Services[i].Once})
		}
	})
}
