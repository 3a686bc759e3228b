package tmux

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// checkReachable refuses a path that leads to the caller's own streams. The server would open its own.
func checkReachable(path string) error {
	for _, pattern := range []string{"/dev/std*", "/dev/tty", "/dev/fd/*", "/proc/self/fd/*"} {
		if is, _ := filepath.Match(pattern, filepath.Clean(path)); is {
			return refusal("%s is out of the server's reach: name a file, or -", path)
		}
	}
	return nil
}

func isStdin(name string) bool { return name == "-" || name == "/dev/stdin" }

// readFile returns the start of a file that a command names, or of the caller's input.
func (c *call) readFile(name string, limit int64) (string, error) {
	source, path := c.request.Stdin, c.path(name)
	if !isStdin(name) {
		if err := checkReachable(path); err != nil {
			return "", err
		}
	} else if source == nil || c.control != nil {
		return "", fileError(syscall.EBADF, name)
	}
	var content []byte
	var err error
	c.unlocked(func() {
		if !isStdin(name) {
			var file *os.File
			if file, err = os.Open(path); err != nil {
				return
			}
			defer file.Close()
			source = file
		}
		content, err = io.ReadAll(io.LimitReader(source, limit))
	})
	if err != nil {
		return "", fileError(err, path)
	}
	return string(content), nil
}

// fileError says what tmux would: "No such file or directory: /a/b".
func fileError(err error, path string) error {
	if inner, is := errors.AsType[*fs.PathError](err); is {
		err = inner.Err
	}
	return pathError{err, path}
}

type pathError struct {
	cause error
	path  string
}

func (e pathError) Unwrap() error { return e.cause }
func (e pathError) Error() string {
	text := e.cause.Error()
	return strings.ToUpper(text[:1]) + text[1:] + ": " + e.path
}
