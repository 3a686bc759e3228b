// Package screenfile keeps a terminal's screen on disk, so that what is written follows what has
// changed, whatever the size of the history. docs/state.md gives the format.
//
// What never changes, such as a full block of history, is a blob, written once into a pack
// (pack.go). The screen's own file is a log (log.go): the list of blobs, the live screen, and then
// its changes (delta.go), appended one piece to a save. The log is started again when the list
// changes or it has grown long, which costs no more than the live screen.
package screenfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"berth/internal/store"
	"berth/internal/vt"
)

// File writes one terminal's screen. It holds no descriptor, and is not safe for concurrent use.
type File struct {
	path string
	// log is what the last Write left on the disk. It is nil before the first and after a failure.
	log *log
}

// New returns the writer of path, which ends in ".screen". It touches nothing yet.
func New(path string) *File { return &File{path: path} }

// Write saves a snapshot, and waits until it would survive a power cut. After a failure the
// earlier one still loads. It does nothing if the file is a later release's.
func (f *File) Write(s *vt.Snapshot) error { return f.write(s, true) }

// WriteLast is Write for a screen that will not change again. It keeps no earlier state of it.
func (f *File) WriteLast(s *vt.Snapshot) error { return f.write(s, false) }

func (f *File) write(s *vt.Snapshot, mayAppend bool) (err error) {
	last := f.log
	if f.log = nil; last != nil && !last.isAt(f.path) {
		last = nil
	}
	if mayAppend && last != nil && last.canTake(s) {
		if err = last.append(f.path, s.Live()); err == nil {
			f.log = last
		}
		return err
	}

	packer := packer{folder: folderOf(f.path)}
	if last != nil {
		packer.written = last.places()
	} else if packer.inherited, err = f.inherit(); errors.Is(err, vt.ErrNewer) {
		return nil // whatever else keeps the old screen from being read, the new one replaces it
	}
	index, err := packer.place(s.Blobs())
	if err != nil {
		return err
	}
	if f.log, err = startLog(f.path, index, s); err != nil {
		return err
	}
	return packer.folder.keepOnly(index)
}

// inherit returns the intact blobs of the screen that is on the disk, so that a restart or a failed
// Write does not cost writing them again. It removes the packs that such a Write left.
func (f *File) inherit() (map[digest]place, error) {
	data, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	version, body, err := vt.CutHeader(data)
	if errors.Is(err, vt.ErrNewer) {
		return nil, err
	}
	var index []place
	if version >= firstLogVersion {
		index, _, _ = cutIndex(body)
	}
	folder, intact := folderOf(f.path), map[digest]place{}
	for at, blob := range folder.read(index) {
		if blob != nil {
			intact[at.Digest] = at
		}
	}
	return intact, folder.keepOnly(index)
}

// Load restores the screen saved at path, in any version up to this one. If part of it is damaged,
// it returns the rest and also a store.ErrDamaged that says what is lost. Otherwise an error is
// vt.ErrDamaged, vt.ErrNewer, or that of reading the file.
func Load(path string, o vt.Options) (vt.Emulator, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	version, body, err := vt.CutHeader(data)
	if err != nil {
		return nil, err
	}
	if version < firstLogVersion {
		return vt.Restore(o, data)
	}
	index, pieces, ok := cutIndex(body)
	live, torn := replay(pieces)
	if !ok || live == nil {
		return nil, vt.ErrDamaged
	}
	var loss error
	if torn {
		loss = fmt.Errorf("%s %w at its end, so the screen is an earlier one", path, store.ErrDamaged)
		_ = store.WriteFileFast(path+store.DamagedSuffix, data) // the screen is worth more than the copy
	}
	folder := folderOf(path)
	var blobs [][]byte
	for at, blob := range folder.read(index) {
		if blob != nil {
			blobs = append(blobs, blob)
		} else {
			loss = fmt.Errorf("%s %w or missing, so older lines are left out", folder.path(at.Pack), store.ErrDamaged)
		}
	}
	screen, err := vt.Assemble(o, version, live, blobs)
	return screen, cmp.Or(err, loss)
}

// Remove deletes the screen saved at path, and any damaged copy of it.
func Remove(path string) error {
	failures := []error{os.Remove(path), os.Remove(path + store.DamagedSuffix), os.RemoveAll(string(folderOf(path)))}
	return errors.Join(slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, fs.ErrNotExist) })...)
}
