package record

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"sync"

	"berth/internal/fdlimit"
)

// An output file is a header, the head of the output, and a ring that holds its tail. The header
// is outputMagic and two little-endian 64-bit numbers: the offset of the head's first byte, and
// the count of bytes written, which is zero for as long as the file's length tells it.
const (
	outputSuffix = ".out"
	outputMagic  = "berth output 1\n\x00"
	baseAt       = len(outputMagic)
	countAt      = baseAt + 8
	headerSize   = countAt + 8

	headSize = 4 << 20
	tailSize = 4 << 20
	// maxWrite is the ring's spare room. A server killed between a write and the update of the
	// count has therefore overwritten nothing that the old count covers.
	maxWrite = 64 << 10
	ringSize = tailSize + maxWrite

	// maxOffset keeps sums of stored numbers from overflowing.
	maxOffset = 1 << 60
)

// footprint is the room that output takes.
type footprint struct{ disk, memory int64 }

// Output is the plain text of one run: all of it up to 8 MiB, and past that its first and last
// 4 MiB. Offsets count every byte ever written. It is safe for concurrent use.
type Output struct {
	path string

	mu sync.Mutex
	// The output is base bytes that are gone, count that went to the head and the ring, and
	// lost more that are gone.
	base, count, lost int64
	// inMemory says that head and ring are in memory rather than in the file.
	inMemory bool
	memory   []byte
	file     *os.File // open from the first write until Close, unless descriptors are scarce
	closed   bool
	changed  chan struct{} // nil while nobody waits
	// pipes have their own locks, which are taken after this one.
	pipes Pipes
}

// NewOutput returns an output in memory that belongs to no log.
func NewOutput() *Output { return &Output{inMemory: true} }

// load finds what an earlier server left of output that was at least size bytes long.
func (o *Output) load(size int64) {
	defer func() { o.lost = max(size-o.base-o.count, 0) }()
	file, err := os.Open(o.path)
	if err != nil {
		return
	}
	defer file.Close()
	var header [headerSize]byte
	info, err := file.Stat()
	if err != nil {
		return
	}
	if _, err := io.ReadFull(file, header[:]); err != nil || string(header[:baseAt]) != outputMagic {
		return
	}
	base, count := binary.LittleEndian.Uint64(header[baseAt:]), binary.LittleEndian.Uint64(header[countAt:])
	if base > maxOffset || count > maxOffset {
		return
	}
	stored := min(info.Size()-int64(headerSize), headSize+ringSize)
	o.base, o.count, o.inMemory = int64(base), max(int64(count), stored), false
	if o.count > stored && stored < headSize+ringSize { // The file was cut short.
		size = max(size, o.base+o.count)
		o.count = min(stored, headSize)
	}
}

// Write adds text. It cannot fail: if the disk does, the output moves to memory.
func (o *Output) Write(p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed || len(p) == 0 {
		return
	}
	if o.lost > 0 {
		o.discard()
		o.base, o.lost = o.lost, 0
	}
	for len(p) > 0 {
		at, room := place(o.count)
		chunk := p[:min(int64(len(p)), room, maxWrite)]
		if !o.inMemory && o.writeFile(chunk, at) != nil {
			o.moveToMemory()
			continue
		}
		if o.inMemory {
			o.memory = append(o.memory, chunk[copy(o.memory[at:], chunk):]...)
		}
		o.count += int64(len(chunk))
		p = p[len(chunk):]
	}
	if o.file != nil && !fdlimit.Optional.Allows(int(o.file.Fd())) {
		o.closeFile()
	}
	o.notify()
}

// place returns where the nth byte is stored, and how many fit from there on.
func place(n int64) (at, room int64) {
	if n >= headSize {
		n = headSize + (n-headSize)%ringSize
	}
	return n, headSize + ringSize - n
}

func (o *Output) writeFile(chunk []byte, at int64) error {
	if o.file == nil {
		if err := o.openFile(); err != nil {
			return err
		}
	}
	if _, err := o.file.WriteAt(chunk, int64(headerSize)+at); err != nil {
		return err
	}
	if count := o.count + int64(len(chunk)); count > headSize+ringSize {
		var field [8]byte
		binary.LittleEndian.PutUint64(field[:], uint64(count))
		_, err := o.file.WriteAt(field[:], int64(countAt))
		return err
	}
	return nil
}

func (o *Output) openFile() (err error) {
	if o.count > 0 {
		o.file, err = os.OpenFile(o.path, os.O_RDWR, 0)
		return err
	}
	const flags = os.O_RDWR | os.O_CREATE | os.O_TRUNC
	if o.file, err = os.OpenFile(o.path, flags, 0o600); os.IsNotExist(err) {
		if err = os.MkdirAll(filepath.Dir(o.path), 0o700); err == nil {
			o.file, err = os.OpenFile(o.path, flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	var header [headerSize]byte
	copy(header[:], outputMagic)
	binary.LittleEndian.PutUint64(header[baseAt:], uint64(o.base))
	_, err = o.file.WriteAt(header[:], 0)
	return err
}

// moveToMemory takes the output off the disk.
func (o *Output) moveToMemory() {
	stored := make([]byte, min(o.count, headSize+ringSize))
	if len(stored) > 0 && !o.readStored(stored, 0) {
		o.base, o.count, stored = o.base+o.count, 0, nil
	}
	o.removeFile()
	o.inMemory, o.memory = true, stored
}

func (o *Output) leaveDisk() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.inMemory {
		o.moveToMemory()
	}
	for _, pipe := range o.pipes {
		pipe.leaveDisk()
	}
}

// readStored fills p from a place in the head or the ring.
func (o *Output) readStored(p []byte, at int64) bool {
	if o.inMemory {
		return copy(p, o.memory[at:]) == len(p)
	}
	file := o.file
	if file == nil {
		var err error
		if file, err = os.Open(o.path); err != nil {
			return false
		}
		defer file.Close()
	}
	_, err := file.ReadAt(p, int64(headerSize)+at)
	return err == nil
}

// drop forgets the text but not its length.
func (o *Output) drop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.discard()
	for _, pipe := range o.pipes {
		pipe.drop()
	}
}

func (o *Output) discard() {
	if !o.inMemory {
		o.removeFile()
	}
	o.base, o.count, o.lost, o.memory = 0, 0, o.size(), nil
}

func (o *Output) removeFile() {
	o.closeFile()
	_ = os.Remove(o.path) // There is none before the first byte.
}

func (o *Output) closeFile() {
	if o.file != nil {
		_ = o.file.Close() // Every write was checked, and a later read notices a short file.
		o.file = nil
	}
}

func (o *Output) footprint() footprint {
	o.mu.Lock()
	defer o.mu.Unlock()
	total := footprint{memory: int64(cap(o.memory))}
	if !o.inMemory && o.count > 0 {
		total = footprint{disk: int64(headerSize) + min(o.count, headSize+ringSize)}
	}
	for _, pipe := range o.pipes {
		more := pipe.footprint()
		total.disk, total.memory = total.disk+more.disk, total.memory+more.memory
	}
	return total
}

// Size returns how many bytes have been written, kept or not.
func (o *Output) Size() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.size()
}

func (o *Output) size() int64 { return o.base + o.count + o.lost }

// Close ends the writing and frees the descriptor. The output can still be read.
func (o *Output) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.closeFile()
	o.notify()
	for _, pipe := range o.pipes {
		pipe.Close()
	}
}

// Changed returns a channel that is closed at the next Write or Close. Take it before reading.
func (o *Output) Changed() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed == nil {
		o.changed = make(chan struct{})
	}
	return o.changed
}

func (o *Output) notify() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}
