package environ

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

// anyCase opens a file by its name in any letter case, as the file systems of macOS do.
type anyCase struct{ files fstest.MapFS }

func (a anyCase) Open(name string) (fs.File, error) {
	for stored := range a.files {
		if len(stored) >= len(name) && strings.EqualFold(stored[:len(name)], name) {
			return a.files.Open(stored[:len(name)])
		}
	}
	return a.files.Open(name)
}

func TestAFolderIsSpelledAsItIsStored(t *testing.T) {
	t.Parallel()
	root := anyCase{fstest.MapFS{"Users/me/2024/Été/file": {}}}
	for _, typed := range []string{"Users/me/2024/Été", "users/ME/2024/éTÉ"} {
		assert.Equal(t, "Users/me/2024/Été", storedIn(root, typed))
	}
	assert.Equal(t, "/", asStored("/"))
}

func TestLetterCaseMakesAnotherKeyOnlyForAnotherFolder(t *testing.T) {
	s := parallelSite(t)
	first := s.venv("App")
	second := first
	if !exists(s.path("aPP")) { // this file system tells them apart
		second = s.venv("aPP")
	}
	for typed, want := range map[string]string{"App": first, "aPP": second} {
		resolved := s.resolve("./"+typed, typed)
		assert.Equal(t, want, resolved.Dir)
		assert.Equal(t, want, resolved.Env.ID)
	}
}
