package environ

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"berth/internal/textfile"
)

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
