package fault

import (
	"io/fs"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLackOfDescriptorsIsALimit(t *testing.T) {
	for errno, want := range map[syscall.Errno]Code{syscall.EMFILE: Limit, syscall.ENFILE: Limit, syscall.ENOSPC: Storage} {
		err := &fs.PathError{Op: "open", Path: "file", Err: errno}
		assert.Equal(t, want, New(Storage, "cannot write %s: %v", "it", err).Code)
		assert.Equal(t, want == Limit, From(err).Code == Limit)
	}
}
