package sixel

import (
	"bytes"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi/sixel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/picture"
	"berth/internal/picture/picturetest"
)

func dataOf(t *testing.T, sequence []byte) []byte {
	t.Helper()
	data, ok := Cut(sequence[2 : len(sequence)-2])
	require.True(t, ok)
	return data
}

func decode(t *testing.T, data []byte) *image.NRGBA {
	t.Helper()
	size, err := Measure(data)
	require.NoError(t, err)
	return Decode(data, size)
}

func TestDecode(t *testing.T) {
	letters := map[color.NRGBA]string{{}: ".", {R: 255, A: 255}: "r", {G: 255, A: 255}: "g", {B: 255, A: 255}: "b"}
	const colors = "#1;2;100;0;0#2;2;0;100;0"
	for data, want := range map[string]string{
		"#1@A#2B":             "r.g|.rg",
		"#1!3@$#2?@":          "rgr",
		"\"1;1;3;2#1@":        "r..|...",
		"\"1;1;1;1#1@@-@":     "rr|..|..|..|..|..|r.",
		"#1@#1;2;0;0;999@!0@": "rbb",
		"#3;1;0;50;100@#3;1;120;50;100@#3;1;240;50;100@": "brg",
		"#1025@ \x80# 2@": "rg",
	} {
		pixels := decode(t, []byte(colors+data))
		var rows []string
		for y := range pixels.Rect.Dy() {
			rows = append(rows, "")
			for x := range pixels.Rect.Dx() {
				rows[y] += letters[pixels.NRGBAAt(x, y)]
			}
		}
		assert.Equal(t, want, strings.Join(rows, "|"), data)
	}
	want := picturetest.Quarters(30, 20)
	assert.Equal(t, want, decode(t, dataOf(t, []byte(picturetest.Sixel(want)))))
}

func TestMeasureRefuses(t *testing.T) {
	for data, want := range map[string]error{
		"":                                 picture.ErrBroken,
		"\"1;1;5000;5000":                  picture.ErrTooLarge,
		"!99999999999999999999~":           picture.ErrTooLarge,
		strings.Repeat("-", 3000) + "~":    picture.ErrTooLarge,
		strings.Repeat("!16000~$", 10_000): picture.ErrTooLarge,
	} {
		_, err := Measure([]byte(data))
		assert.ErrorIs(t, err, want, "%.20s", data)
	}
}

func TestAnotherDecoderReadsWhatIsEncoded(t *testing.T) {
	want := picturetest.Quarters(31, 17)
	data := dataOf(t, Encode(picturetest.Quarters(31, 17), 16, color.NRGBA{}))
	got, err := new(sixel.Decoder).Decode(bytes.NewReader(append(data, '$'))) // it drops a repeat at the very end
	require.NoError(t, err)
	require.Equal(t, want.Rect, got.Bounds())
	for y := range 17 {
		for x := range 31 {
			require.Equal(t, want.At(x, y), color.NRGBAModel.Convert(got.At(x, y)))
		}
	}
}

func TestEncodeMixesWithTheBackgroundAndLeavesHoles(t *testing.T) {
	pixels := &image.NRGBA{Pix: []byte{255, 0, 0, 0, 255, 0, 0, 102}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	assert.Equal(t, []byte{0, 0, 0, 0, 102, 0, 153, 255}, decode(t, dataOf(t, Encode(pixels, 256, color.NRGBA{B: 255}))).Pix)
}

func TestFewColorsKeepAGradientsMean(t *testing.T) {
	pixels := image.NewNRGBA(image.Rect(0, 0, 256, 256))
	for i := range 256 * 256 {
		copy(pixels.Pix[4*i:], []byte{byte(i), byte(i >> 8), 128, 255})
	}
	got := decode(t, dataOf(t, Encode(pixels, 16, color.NRGBA{})))
	distinct := map[[4]byte]bool{}
	for p := got.Pix; len(p) > 0; p = p[4:] {
		distinct[[4]byte(p)] = true
	}
	assert.Len(t, distinct, 16)
	assert.InDeltaSlice(t, picture.Shrink(pixels, image.Pt(8, 8)).Pix, picture.Shrink(got, image.Pt(8, 8)).Pix, 20)
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\"1;1;4;4#1;2;100;0;0!4~$#2;1;9;50;50?@-A"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if size, err := Measure(data); err == nil && size.X*size.Y < 1<<14 {
			again := decode(t, dataOf(t, Encode(Decode(data, size), 256, color.NRGBA{})))
			require.Equal(t, size, again.Rect.Size())
		}
	})
}
