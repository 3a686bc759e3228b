package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/tiff"

	"berth/internal/picture/picturetest"
)

func TestTileKeepsItsParts(t *testing.T) {
	tile := NewTile(1<<32-2, MaxCells, MaxCells-1)
	assert.Equal(t, Handle(1<<32-2), tile.Handle())
	assert.Equal(t, image.Pt(MaxCells, MaxCells-1), tile.At())
}

func TestDecodeReadsEachFormat(t *testing.T) {
	want := picturetest.Quarters(32, 32)
	var asJPEG, asGIF, asTIFF bytes.Buffer
	require.NoError(t, jpeg.Encode(&asJPEG, want, &jpeg.Options{Quality: 100}))
	require.NoError(t, gif.Encode(&asGIF, want, &gif.Options{NumColors: 4, Quantizer: quarters{}}))
	require.NoError(t, tiff.Encode(&asTIFF, want, nil))
	for _, file := range [][]byte{picturetest.PNG(want), asJPEG.Bytes(), asGIF.Bytes(), asTIFF.Bytes()} {
		got, err := Decode(file)
		require.NoError(t, err)
		require.InDeltaSlice(t, want.Pix, got.Pix, 3)
		_, err = Decode(file[:len(file)/2])
		require.ErrorIs(t, err, ErrBroken)
	}
}

type quarters struct{}

func (quarters) Quantize(p color.Palette, _ image.Image) color.Palette {
	for _, c := range picturetest.Colors {
		p = append(p, c)
	}
	return p
}

func TestSizeIsCheckedBeforeDecoding(t *testing.T) {
	for _, size := range []image.Point{{X: MaxSquare + 1, Y: MaxSquare}, {X: MaxSide + 1, Y: 1}, {X: 1 << 20, Y: 1 << 20}} {
		file := picturetest.PNG(picturetest.Quarters(2, 2))
		binary.BigEndian.PutUint32(file[16:], uint32(size.X))
		binary.BigEndian.PutUint32(file[20:], uint32(size.Y))
		binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
		_, err := Decode(file)
		assert.ErrorIs(t, err, ErrTooLarge, "%v", size)
	}
}

func TestRender(t *testing.T) {
	pixels, cell := picturetest.Quarters(20, 40), image.Pt(10, 20)
	p := Place(NewImage(pixels), pixels.Rect, cell)
	assert.Equal(t, pixels, p.Render(image.Rect(0, 0, 2, 2), cell))
	assert.Equal(t, picturetest.Quarters(14, 6), p.Render(image.Rect(0, 0, 2, 2), image.Pt(7, 3)), "in other cells")
	assert.Equal(t, picturetest.Colors[3], p.Render(image.Rect(1, 1, 2, 2), image.Pt(30, 30)).NRGBAAt(0, 0), "a part")

	// A transparent pixel's colour does not count in a mean.
	mixed := &image.NRGBA{Pix: []byte{200, 0, 0, 255, 0, 255, 255, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	assert.Equal(t, []byte{200, 0, 0, 128}, Shrink(mixed, image.Pt(1, 1)).Pix)
}

func TestUploadTakesAnyPieces(t *testing.T) {
	long := bytes.Repeat([]byte("YWJj"), 40000)
	for want, pieces := range map[string][][]byte{
		"abcd":  {[]byte("Y"), []byte("WJjZ"), []byte("A")},
		"abcde": {[]byte("YQ=="), []byte("YmM="), []byte("ZGU=")},
		string(bytes.Repeat([]byte("abc"), 40000)): slices.Collect(slices.Chunk(long, 70001)),
	} {
		var u Upload
		for _, piece := range pieces {
			u.Add(piece)
		}
		got, err := u.Bytes()
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	var u Upload
	u.Add([]byte("a!bc"))
	_, err := u.Bytes()
	require.ErrorIs(t, err, ErrBroken)
	for range MaxEncodedBytes/len(long) + 1 {
		u.Add(long)
	}
	assert.Zero(t, u.Len())
	_, err = u.Bytes()
	require.ErrorIs(t, err, ErrTooLarge)
}

// noise returns an image that counts as a little more than 40,000 bytes.
func noise(seed byte) *Image {
	pixels := image.NewNRGBA(image.Rect(0, 0, 100, 100))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(pixels.Pix)
	return NewImage(pixels)
}

func TestTheOldestImagesGoFirst(t *testing.T) {
	store := NewStore(100_000, 130_000)
	one, other := store.NewAlbum(), store.NewAlbum()
	var images []*Image
	add := func(a *Album, seed byte) (gone []bool) {
		img, err := a.Add(noise(seed))
		require.NoError(t, err)
		if !slices.Contains(images, img) {
			images = append(images, img)
		}
		for _, img := range images {
			gone = append(gone, img.Gone())
		}
		return gone
	}
	add(other, 1)
	add(one, 2)
	add(one, 3)
	assert.Equal(t, []bool{false, false, false}, add(one, 2), "the same pixels are kept once, and count as new")
	assert.Equal(t, []bool{false, false, true, false}, add(one, 4), "the terminal's limit")
	assert.Equal(t, []bool{true, false, true, false, false}, add(store.NewAlbum(), 5), "the server's")

	handle := one.Place(Place(images[1], image.Rect(0, 0, 1, 1), image.Pt(1, 1)))
	_, ok := store.Placement(handle)
	require.True(t, ok)
	one.Close()
	_, ok = store.Placement(handle)
	assert.False(t, ok)
	assert.Equal(t, len(images[4].Encoded()), store.Bytes())

	_, err := NewStore(30_000, 1<<20).NewAlbum().Add(noise(1))
	assert.ErrorIs(t, err, ErrTooLarge)
}

func TestUnfinishedPicturesShareOneLimit(t *testing.T) {
	store := NewStore(TerminalBytes, ServerBytes)
	one, other := store.NewAlbum(), store.NewAlbum()
	assert.True(t, one.Hold(maxArrivingBytes-10))
	assert.False(t, other.Hold(11))
	one.Close()
	assert.True(t, other.Hold(maxArrivingBytes))
}

func FuzzLoadImage(f *testing.F) {
	f.Add(NewImage(picturetest.Quarters(4, 4)).Encoded())
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if img, err := LoadImage(encoded); err == nil {
			got := Place(img, image.Rect(0, 0, 3, 3), image.Pt(2, 2)).Render(image.Rect(0, 0, 2, 2), image.Pt(1, 2))
			require.Len(t, got.Pix, 4*2*4)
		}
	})
}
