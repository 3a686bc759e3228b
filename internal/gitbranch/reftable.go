package gitbranch

import (
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"berth/internal/textfile"
)

// reftableHead is what the HEAD file holds when the refs are in git's reftable format.
const reftableHead = "ref: refs/heads/.invalid"

// firstBlock is git's block size. Records are sorted by name, so HEAD is within the first few.
const firstBlock = 4096

// The kinds of a ref record. The others hold that many object ids.
const (
	deletedRef  = 0
	symbolicRef = 3
)

// headInReftables returns what a HEAD file would hold, from the newest table of the list that has it.
func headInReftables(list string) string {
	names, _ := textfile.Read(list)
	for _, name := range slices.Backward(strings.Fields(names)) {
		file, err := os.OpenFile(filepath.Join(filepath.Dir(list), name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return "" // merged into another, and so the list has changed too
		}
		table := make([]byte, firstBlock)
		size, _ := io.ReadFull(io.NewSectionReader(file, 0, firstBlock), table)
		file.Close()
		if head, found := headInTable(table[:size]); found {
			return head
		}
	}
	return ""
}

func headInTable(table []byte) (head string, found bool) {
	r, idSize := tableReader{table}, 20
	if header := r.take(24); !strings.HasPrefix(header, "REFT") {
		return "", false
	} else if header[4] == 2 && r.take(4) == "s256" {
		idSize = 32
	}
	if r.take(1) != "r" {
		return "", false
	}
	// A block's length counts the file's header. It ends with three bytes for each restart, and their number.
	end, start := bigEndian(r.take(3)), len(table)-len(r.rest)
	if end >= start+2 && end <= len(table) {
		r.rest = table[start:max(start, end-2-3*bigEndian(string(table[end-2:end])))]
	}
	for name := ""; len(r.rest) > 0 && name < "HEAD"; {
		shared, sizeAndKind := r.varint(), r.varint()
		name = name[:min(shared, len(name))] + r.take(sizeAndKind>>3)
		r.varint() // the update's index
		switch kind := sizeAndKind & 7; kind {
		case deletedRef:
			head = ""
		case symbolicRef:
			head = "ref: " + r.take(r.varint())
		default:
			head = hex.EncodeToString([]byte(r.take(kind * idSize)))
		}
		if name == "HEAD" {
			return head, true
		}
	}
	return "", false
}

func bigEndian(bytes string) (n int) {
	for i := range len(bytes) {
		n = n<<8 | int(bytes[i])
	}
	return n
}

// tableReader gives nothing once it has been asked for more than there is.
type tableReader struct{ rest []byte }

func (r *tableReader) take(n int) (taken string) {
	if n > len(r.rest) {
		r.rest = nil
		return ""
	}
	taken, r.rest = string(r.rest[:n]), r.rest[n:]
	return taken
}

// varint reads git's own kind, in which each further byte adds one first. Too large a number is capped.
func (r *tableReader) varint() int {
	for n := -1; ; {
		next := bigEndian(r.take(1))
		if n = min(n+1, 1<<20)<<7 | next&0x7f; next&0x80 == 0 {
			return n
		}
	}
}
