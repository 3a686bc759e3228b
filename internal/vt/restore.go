package vt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"unicode/utf8"

	"berth/internal/picture"
)

// The errors of Restore and Assemble.
var (
	ErrDamaged = errors.New("the saved screen is damaged")
	ErrNewer   = errors.New("the screen was saved by a newer version of berth")
)

// Restore rebuilds an emulator from what EncodeApart gave, by either kind of emulator and in this
// version or an earlier one. It has the saved size, whatever o.Size says. apart holds whole blobs of
// pictures that were encoded apart.
func Restore(o Options, saved []byte, apart ...[]byte) (Emulator, error) {
	version, body, err := CutHeader(saved)
	if err != nil {
		return nil, err
	}
	end := len(saved) - crc32.Size
	if len(body) < crc32.Size || crc32.ChecksumIEEE(saved[:end]) != binary.BigEndian.Uint32(saved[end:]) {
		return nil, ErrDamaged
	}
	return load(o, version, body[:len(body)-crc32.Size], apart)
}

// CutHeader splits a saved screen into its version and what follows.
func CutHeader(saved []byte) (version int, body []byte, err error) {
	body, ok := bytes.CutPrefix(saved, []byte(SaveMagic))
	in := reader{rest: body}
	switch version = in.number(); {
	case !ok || version == 0:
		return 0, nil, ErrDamaged
	case version > SaveVersion:
		return 0, nil, ErrNewer
	}
	return version, in.rest, nil
}

// Assemble is Restore for the parts of a Snapshot, as a version encoded them. Blobs may be missing.
func Assemble(o Options, version int, live []byte, blobs [][]byte) (Emulator, error) {
	count := binary.AppendUvarint(nil, uint64(len(blobs)))
	return load(o, version, slices.Concat(append([][]byte{live, count}, blobs...)...), nil)
}

func load(o Options, version int, body []byte, apart [][]byte) (Emulator, error) {
	in := &reader{rest: body}
	var tail []record
	tailCols := 0
	if version >= 2 {
		tail, tailCols = in.tail(), in.number()
	}
	c := &codec{in: in, version: version}
	if c.size(&o.Size); in.bad {
		return nil, ErrDamaged
	}
	if o.Kind == VT10x {
		o.Pictures = nil
	}
	e := newNative(o)
	var pictures savedPictures
	e.fields(c, &pictures)
	e.loadScreens(in)
	unfinished := in.sized()
	images := e.loadBlobs(in, version)
	for _, blobs := range apart {
		for in := (reader{rest: blobs}); blobKind(in.byte()) == pictureBlob; {
			e.loadImage(&in, images)
		}
	}
	e.restorePictures(pictures, images)
	if in.bad || len(in.rest) > 0 {
		return nil, ErrDamaged
	}
	for _, rec := range tail {
		e.history.pushRecord(rec, tailCols)
	}
	var restored Emulator = e
	if o.Kind == VT10x {
		restored = newVT10x(e)
	}
	restored.Write(unfinished)
	return restored, nil
}

// tail reads the rows that Snapshot.Live begins with.
func (in *reader) tail() (records []record) {
	for n := in.number(); n > 0 && !in.bad; n = in.number() {
		rec := record{text: in.sized(), ops: in.sized()}
		rec.setShape(n - 1)
		records, in.bad = append(records, rec), in.bad || !rec.isValid()
	}
	return records
}

func (e *native) loadScreens(in *reader) {
	for i := range e.screens {
		_, records := in.block(false)
		if i == alternate && len(records) == 0 && !e.modes.AltScreen {
			break
		}
		if len(records) != e.size.Rows {
			in.bad = true
			return
		}
		e.screens[i].rows = blankRows(e.size)
		for y, rec := range records {
			rec.decode(e.screens[i].rows[y])
		}
	}
	e.rows = e.screen().rows
}

// loadBlobs fills the history, and returns the images by their numbers.
func (e *native) loadBlobs(in *reader, version int) map[uint32]*picture.Image {
	h, images := &e.history, map[uint32]*picture.Image{}
	h.recent = min(h.recent, h.maxLines)
	for left := in.number(); left > 0 && !in.bad; left-- {
		kind := historyBlob
		if version >= 2 {
			kind = blobKind(in.byte())
		}
		if kind == pictureBlob {
			e.loadImage(in, images)
			continue
		}
		b, records := in.block(true)
		switch {
		case kind != historyBlob || len(records) == 0:
			in.bad = true
		case h.maxLines == 0:
		case version == 1 && left == 1: // it was the tail
			for _, rec := range records {
				h.pushRecord(rec, b.cols)
			}
		default:
			b.text, b.meta = bytes.Clone(b.text), bytes.Clone(b.meta)
			h.append(b)
		}
	}
	return images
}

// maxPackedBlock is more than a full block and a row with a different link in every cell.
const maxPackedBlock = 16 << 20

// block reads a block and checks all that its readers rely on.
func (in *reader) block(packed bool) (block, []record) {
	b := block{rows: in.number(), cols: in.number(), size: in.number(), text: in.sized(), meta: in.sized(), packed: packed}
	if b.rows > blockBytes || packed && b.size > maxPackedBlock {
		in.bad = true
		return block{}, nil
	}
	p, intact := b.open()
	for _, rec := range p.records {
		if intact = intact && rec.isValid(); !rec.wrapped {
			b.lines++
		}
	}
	if !intact {
		in.bad = true
		return block{}, nil
	}
	return b, p.records
}

func (rec record) isValid() bool { return rec.width <= MaxSize.Cols && isPrintable(rec.text) }

func isPrintable(text []byte) bool {
	for i, b := range text {
		// C1 controls are C2 80 to C2 9F.
		if isControl(b) || b == 0xc2 && i+1 < len(text) && text[i+1] < 0xa0 {
			return false
		}
	}
	return utf8.Valid(text)
}
