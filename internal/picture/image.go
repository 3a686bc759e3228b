package picture

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"image"
	"image/draw"
	_ "image/gif"  // for Decode
	_ "image/jpeg" // for Decode
	"image/png"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
	_ "golang.org/x/image/tiff" // for Decode: it is what chafa sends in iTerm2's protocol
)

// Image is a picture's pixels. They never change, but are gone once an Album has dropped them, so
// whoever still holds the Image holds no memory. It is safe for concurrent use.
type Image struct {
	size image.Point
	// encoded is the width and the height as varints, and then the rows of red, green, blue and
	// alpha bytes, not premultiplied, compressed with S2.
	encoded atomic.Pointer[[]byte]
	digest  [sha256.Size]byte
}

// NewImage compresses pixels that start at 0,0 and have no gaps between their rows.
func NewImage(pixels *image.NRGBA) *Image {
	size := pixels.Rect.Size()
	header := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(size.X)), uint64(size.Y))
	//nolint:staticcheck // its successor, minlz, probes the processor at every start of the program
	return imageOf(size, append(header, s2.Encode(nil, pixels.Pix)...))
}

func imageOf(size image.Point, encoded []byte) *Image {
	img := &Image{size: size, digest: sha256.Sum256(encoded)}
	img.encoded.Store(&encoded)
	return img
}

// LoadImage reads a copy of what Encoded returned.
func LoadImage(encoded []byte) (*Image, error) {
	size, packed := cutSize(encoded)
	if n, err := s2.DecodedLen(packed); err != nil || CheckSize(size) != nil || n != 4*size.X*size.Y {
		return nil, ErrBroken
	}
	return imageOf(size, bytes.Clone(encoded)), nil
}

func cutSize(encoded []byte) (size image.Point, packed []byte) {
	for _, side := range []*int{&size.X, &size.Y} {
		value, n := binary.Uvarint(encoded)
		*side, encoded = int(min(value, MaxSide+1)), encoded[max(n, 0):]
	}
	return size, encoded
}

// Size returns the width and the height in pixels.
func (img *Image) Size() image.Point { return img.size }

// Encoded returns the image as it is stored, which must not be changed, or nil if it is gone.
func (img *Image) Encoded() []byte {
	if encoded := img.encoded.Load(); encoded != nil {
		return *encoded
	}
	return nil
}

// Gone reports whether the pixels have been dropped.
func (img *Image) Gone() bool { return img.encoded.Load() == nil }

// pixels returns nil if they are gone or damaged.
func (img *Image) pixels() *image.NRGBA {
	_, packed := cutSize(img.Encoded())
	pix, err := s2.Decode(nil, packed)
	if err != nil {
		return nil
	}
	return &image.NRGBA{Pix: pix, Stride: 4 * img.size.X, Rect: image.Rectangle{Max: img.size}}
}

// Measure returns the size of a PNG, JPEG, TIFF or GIF file, if that is within the limits.
func Measure(file []byte) (image.Point, error) {
	config, _, err := image.DecodeConfig(newFileReader(file))
	if err != nil {
		return image.Point{}, ErrBroken
	}
	size := image.Pt(config.Width, config.Height)
	if countScans(file) > maxScans {
		return size, ErrTooLarge
	}
	return size, CheckSize(size)
}

// Decode reads a PNG, JPEG or TIFF file, or the first frame of a GIF. It checks the size first.
func Decode(file []byte) (*image.NRGBA, error) {
	size, err := Measure(file)
	if err != nil {
		return nil, err
	}
	in := newFileReader(file)
	decoded, _, err := image.Decode(in)
	if in.read > maxReadBytes {
		return nil, ErrTooLarge
	}
	if err != nil {
		return nil, ErrBroken
	}
	bounds := image.Rectangle{Max: size}
	if pixels, ok := decoded.(*image.NRGBA); ok {
		return pixels, nil
	}
	pixels := image.NewNRGBA(bounds)
	var into draw.Image = pixels
	if o, ok := decoded.(interface{ Opaque() bool }); ok && o.Opaque() {
		into = (*image.RGBA)(pixels) // the same bytes, for which package draw has fast paths
	}
	draw.Draw(into, bounds, decoded, image.Point{}, draw.Src)
	return pixels, nil
}

// PNG returns pixels, of which there must be some, as a file for an outer terminal.
func PNG(pixels *image.NRGBA) []byte {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&file, pixels) // it fails only for an empty image
	return file.Bytes()
}
