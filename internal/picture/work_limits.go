package picture

import (
	"bufio"
	"bytes"
	"encoding/binary"
)

// A file's bytes and pixels do not bound the work of decoding it. These do.
const (
	// maxScans is for a JPEG file, whose scans each pass over all pixels and may take a few bytes.
	// Encoders write about ten.
	maxScans = 100
	// maxReadBytes is for a TIFF file, whose strips may all name the same data.
	maxReadBytes = 2 * MaxBytes
)

// countScans returns how many scans a JPEG file has, and 0 for any other.
func countScans(file []byte) (scans int) {
	const stuffed, firstRestart, lastRestart, endOfImage, startOfScan, fill = 0, 0xd0, 0xd7, 0xd9, 0xda, 0xff
	rest, ok := bytes.CutPrefix(file, []byte{0xff, 0xd8})
	for ok {
		if _, rest, ok = bytes.Cut(rest, []byte{0xff}); len(rest) < 3 || rest[0] == endOfImage {
			break
		}
		marker := rest[0]
		if marker == stuffed || marker == fill || marker >= firstRestart && marker <= lastRestart {
			continue
		}
		if marker == startOfScan {
			scans++
		}
		rest = rest[min(1+int(binary.BigEndian.Uint16(rest[1:])), len(rest)):]
	}
	return scans
}

// fileReader gives a file to package image. Since it has Peek it reaches the decoders as it is, and
// TIFF's then uses ReadAt.
type fileReader struct {
	*bufio.Reader
	file *bytes.Reader
	// read is what ReadAt has been asked for.
	read int
}

func newFileReader(file []byte) *fileReader {
	r := bytes.NewReader(file)
	return &fileReader{Reader: bufio.NewReader(r), file: r}
}

func (r *fileReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.read += len(p); r.read > maxReadBytes {
		return 0, ErrTooLarge
	}
	return r.file.ReadAt(p, offset)
}
