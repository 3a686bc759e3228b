package kitty

import (
	"bytes"
	"compress/zlib"
	"image"
	"io"

	"berth/internal/picture"
)

// The formats.
const (
	rgb  = 24
	rgba = 32
	png  = 100
)

// The media, other than shared memory.
const (
	direct        = 'd'
	file          = 'f'
	temporaryFile = 't'
)

// Data says how an image is sent.
type Data struct {
	format                int
	medium, compression   byte
	size                  image.Point
	fileBytes, fileOffset int
}

// Load decodes the image of a payload that is no longer in base64. files may be nil.
func (d Data) Load(payload []byte, files *Files, store *picture.Store) (img *picture.Image, err error) {
	if payload, err = d.fetch(payload, files); err != nil {
		return nil, err
	}
	size := d.size
	switch {
	case d.compression != 0 && d.compression != 'z':
		err = ErrUnsupported
	case d.format == rgb || d.format == rgba:
		err = picture.CheckSize(size)
	case d.format != png:
		err = ErrUnsupported
	default:
		if payload, err = d.unpackFile(payload); err == nil {
			size, err = picture.Measure(payload)
		}
	}
	if err != nil {
		return nil, err
	}
	store.Work(size, func() {
		var pixels *image.NRGBA
		if pixels, err = d.decode(payload); err == nil {
			img = picture.NewImage(pixels)
		}
	})
	return img, err
}

func (d Data) fetch(payload []byte, files *Files) ([]byte, error) {
	switch {
	case d.medium == direct:
		return payload, nil
	case d.medium != file && d.medium != temporaryFile:
		return nil, ErrUnsupported
	case files == nil:
		return nil, errFile
	}
	return files.read(string(payload), d)
}

func (d Data) unpack(payload []byte) (io.Reader, error) {
	if d.compression == 0 {
		return bytes.NewReader(payload), nil
	}
	return zlib.NewReader(bytes.NewReader(payload))
}

func (d Data) unpackFile(payload []byte) ([]byte, error) {
	if d.compression == 0 {
		return payload, nil
	}
	in, err := d.unpack(payload)
	if err != nil {
		return nil, err
	}
	if payload, err = io.ReadAll(io.LimitReader(in, picture.MaxBytes+1)); len(payload) > picture.MaxBytes {
		return nil, picture.ErrTooLarge
	}
	return payload, err
}

func (d Data) decode(payload []byte) (*image.NRGBA, error) {
	if d.format == png {
		return picture.Decode(payload)
	}
	// zlib packs at most 1,032 bytes into one, so data that is too short costs no memory.
	count, depth, packing := d.size.X*d.size.Y, d.format/8, 1
	if d.compression != 0 {
		packing = 1032
	}
	in, err := d.unpack(payload)
	if err != nil || len(payload)*packing < count*depth {
		return nil, picture.ErrBroken
	}
	pixels := image.NewNRGBA(image.Rectangle{Max: d.size})
	if _, err := io.ReadFull(in, pixels.Pix[:count*depth]); err != nil {
		return nil, picture.ErrBroken
	}
	for i, p := count-1, pixels.Pix; i >= 0 && d.format == rgb; i-- {
		p[4*i], p[4*i+1], p[4*i+2], p[4*i+3] = p[3*i], p[3*i+1], p[3*i+2], 0xff
	}
	return pixels, nil
}
