package environ

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"berth/internal/fault"
	"berth/internal/textfile"
)

// unreadable is the error for a tool's file on which the choice of an environment depends.
func unreadable(tool string, err error) error {
	return fault.New(fault.BadEnvironment, "cannot find %s's environment: %v", tool, err).WithHint("Mend the file, or " + doWithout)
}

func readTOML[T any](path string, into *T) error { return readSettings(path, into, toml.Unmarshal) }
func readYAML[T any](path string, into *T) error { return readSettings(path, into, yaml.Unmarshal) }

// readSettings reads a tool's file, which may be missing. An error names the file and the line.
func readSettings[T any](path string, into *T, unmarshal func([]byte, any) error) error {
	if !exists(path) {
		return nil
	}
	text, err := textfile.Read(path)
	if err == nil {
		err = unmarshal([]byte(text), into)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("%s:%d: %w", path, line, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, cause(err))
	}
	return nil
}

// readJSON reads an object from a file that may be missing or empty.
func readJSON[T any](path string) (object T, err error) {
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return object, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	if strings.TrimSpace(text) == "" {
		return object, nil
	}
	err = json.Unmarshal([]byte(text), &object)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return object, fmt.Errorf("%s:%d: %w", path, lineAt(text, int(bad.Offset)-1), err)
	} else if err != nil {
		return object, fmt.Errorf("%s: expected an object of names and values", path)
	}
	return object, nil
}
