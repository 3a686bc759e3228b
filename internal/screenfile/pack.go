package screenfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"berth/internal/store"
	"berth/internal/vt"
)

const (
	packHeader = "berth blobs 1\n"
	// packBytes is the size at which a pack is full. A pack goes only with its last blob, so a larger
	// one wastes more room; a smaller one costs a flood more syncs.
	packBytes = 1 << 20
)

// digest is the first half of a blob's SHA-256. It finds damage, and a blob that is stored already.
type digest [16]byte

func digestOf(blob []byte) digest {
	sum := sha256.Sum256(blob)
	return digest(sum[:])
}

// place is where a blob lies. The index holds its fields as they are, little-endian.
type place struct {
	Pack         uint64
	Offset, Size uint32
	Digest       digest
}

// folder holds one screen's packs.
type folder string

func folderOf(screenPath string) folder {
	return folder(strings.TrimSuffix(screenPath, ".screen") + ".history")
}

func (f folder) path(pack uint64) string { return filepath.Join(string(f), fmt.Sprintf("%016x", pack)) }

// read yields each place with its blob, or with nil if that is missing or damaged.
func (f folder) read(index []place) iter.Seq2[place, []byte] {
	return func(yield func(place, []byte) bool) {
		var pack []byte
		for i, at := range index {
			if i == 0 || at.Pack != index[i-1].Pack {
				pack, _ = os.ReadFile(f.path(at.Pack)) // its blobs are then missing
			}
			var blob []byte
			if end := int64(at.Offset) + int64(at.Size); end <= int64(len(pack)) && digestOf(pack[at.Offset:end]) == at.Digest {
				blob = pack[at.Offset:end]
			}
			if !yield(at, blob) {
				return
			}
		}
	}
}

// keepOnly removes the packs that hold none of these blobs.
func (f folder) keepOnly(index []place) error {
	used := map[string]bool{}
	for _, at := range index {
		used[f.path(at.Pack)] = true
	}
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if path := filepath.Join(string(f), entry.Name()); !used[path] {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// packer finds the blobs of one snapshot their places.
type packer struct {
	folder folder
	// written holds the blobs that this process has stored, by serial, and inherited those that it found.
	written   map[uint64]place
	inherited map[digest]place
	// open is the pack being filled, and name will be its name.
	open []byte
	name uint64
}

// place writes the blobs that are in no pack yet, and returns where all of them are.
func (p *packer) place(blobs []vt.Blob) ([]place, error) {
	index := make([]place, len(blobs))
	for i, blob := range blobs {
		var known bool
		if index[i], known = p.written[blob.Serial]; !known {
			index[i] = p.add(blob)
		}
		if len(p.open) >= packBytes || i == len(blobs)-1 && len(p.open) > len(packHeader) {
			if err := store.WriteFile(p.folder.path(p.name), p.open); err != nil {
				return nil, err
			}
			p.open = p.open[:0]
		}
	}
	return index, nil
}

func (p *packer) add(blob vt.Blob) place {
	if len(p.open) == 0 {
		p.open, p.name = append(p.open, packHeader...), rand.Uint64()
	}
	start := len(p.open)
	p.open = blob.Append(p.open)
	sum := digestOf(p.open[start:])
	if at, known := p.inherited[sum]; known {
		p.open = p.open[:start]
		return at
	}
	return place{Pack: p.name, Offset: uint32(start), Size: uint32(len(p.open) - start), Digest: sum}
}
