package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

var (
	// ErrDamaged marks a file that could not be understood. It has been set aside.
	ErrDamaged = errors.New("is damaged")
	// ErrNewer marks a file in a later format than this build knows. It has been left untouched.
	ErrNewer = errors.New("was written by a newer berth")
)

// DamagedSuffix ends the name of a file that has been set aside.
const DamagedSuffix = ".damaged"

// header begins every document, so that the version can be read whatever follows it.
const header = `{"version":`

type document[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Save writes v as JSON with WriteFile. It refuses to replace a document of a later version.
func Save[T any](path string, version int, v T) error {
	return save(path, version, v, WriteFile)
}

// SaveFast is Save with WriteFileFast.
func SaveFast[T any](path string, version int, v T) error {
	return save(path, version, v, WriteFileFast)
}

func save[T any](path string, version int, v T, write func(string, []byte) error) error {
	if err := CheckVersion(path, version); err != nil {
		return err
	}
	data, err := Encode(version, v)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return write(path, append(data, '\n'))
}

// Encode returns a document that is not meant for a file.
func Encode[T any](version int, v T) ([]byte, error) { return json.Marshal(document[T]{version, v}) }

// Decode undoes Encode. Its error begins with name, and is ErrNewer for a later version.
func Decode[T any](name string, data []byte, version int) (T, error) {
	v, err := decode[T](name, data, version)
	if err != nil && !errors.Is(err, ErrNewer) {
		err = fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return v, err
}

// Load reads a document of this version or an earlier one. The error is fs.ErrNotExist for a
// missing file, ErrDamaged or ErrNewer, and its text names the file.
func Load[T any](path string, version int) (T, error) {
	var zero T
	data, err := os.ReadFile(path)
	if err != nil {
		return zero, err
	}
	v, err := decode[T](path, data, version)
	if err != nil && !errors.Is(err, ErrNewer) {
		return zero, SetAside(path, err)
	}
	return v, err
}

// decode tells a later version even when the rest makes no sense to it.
func decode[T any](name string, data []byte, version int) (v T, err error) {
	var doc document[json.RawMessage]
	err = json.Unmarshal(data, &doc)
	switch found := max(doc.Version, leadingVersion(data)); {
	case found > version:
		return v, newer(name, found, version)
	case err != nil:
		return v, err
	case doc.Version < 1:
		return v, errors.New("it has no version")
	case doc.Data == nil:
		return v, errors.New("it has no data")
	}
	err = json.Unmarshal(doc.Data, &v)
	return v, err
}

// leadingVersion reads the number after the header, or returns 0.
func leadingVersion(data []byte) int {
	rest, ok := bytes.CutPrefix(data, []byte(header))
	digits, _, complete := bytes.Cut(rest, []byte(","))
	if !ok || !complete {
		return 0
	}
	n, err := strconv.Atoi(string(digits))
	if err != nil {
		return 0
	}
	return n
}

// CheckVersion returns an ErrNewer if the file is a document of a later version, and otherwise nil.
// It changes nothing.
func CheckVersion(path string, version int) error {
	f, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // What cannot be read is not known to be newer.
	}
	defer f.Close()
	var start [32]byte
	n, _ := f.Read(start[:])
	if found := leadingVersion(start[:n]); found > version {
		return newer(path, found, version)
	}
	return nil
}

func newer(path string, found, known int) error {
	return fmt.Errorf("%s %w (format %d; this one reads up to %d)", path, ErrNewer, found, known)
}

// SetAside renames a damaged file to NAME.damaged, and returns an ErrDamaged that says so.
func SetAside(path string, cause error) error {
	aside := path + DamagedSuffix
	if err := os.Rename(path, aside); err != nil {
		return fmt.Errorf("%s %w (%w) and could not be set aside: %w", path, ErrDamaged, cause, errors.Unwrap(err))
	}
	return fmt.Errorf("%s %w (%w); it was set aside as %s", path, ErrDamaged, cause, filepath.Base(aside))
}
