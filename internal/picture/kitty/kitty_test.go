package kitty

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/picture"
	"berth/internal/picture/picturetest"
)

func load(keys string, data []byte, files *Files) (*picture.Image, error) {
	c, _, ok := Parse([]byte(keys))
	if !ok {
		return nil, picture.ErrBroken
	}
	return c.Load(data, files, picture.NewStore(0, 0))
}

func deflated(data []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestEachFormatGivesTheSamePixels(t *testing.T) {
	pixels := picturetest.Quarters(6, 4)
	var opaque []byte
	for p := pixels.Pix; len(p) > 0; p = p[4:] {
		opaque = append(opaque, p[:3]...)
	}
	for keys, data := range map[string][]byte{"s=6,v=4": pixels.Pix, "f=24,s=6,v=4": opaque, "f=100": picturetest.PNG(pixels)} {
		for keys, data := range map[string][]byte{keys: data, keys + ",o=z": deflated(data)} {
			img, err := load(keys, data, nil)
			require.NoError(t, err, keys)
			assert.Equal(t, picture.NewImage(pixels).Encoded(), img.Encoded(), keys)
			_, err = load(keys, data[:len(data)/2], nil)
			assert.Error(t, err, keys)
		}
	}
}

func TestLimitsHoldForCompressedData(t *testing.T) {
	bomb := deflated(make([]byte, picture.MaxBytes+1))
	for _, keys := range []string{"f=100,o=z", "s=5000,v=5000,o=z", "s=4294967295,v=4294967295"} {
		_, err := load(keys, bomb, nil)
		assert.ErrorIs(t, err, picture.ErrTooLarge, keys)
	}
}

func TestFiles(t *testing.T) {
	dir, file := t.TempDir(), picturetest.PNG(picturetest.Quarters(2, 2))
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return path
	}
	files, kept, temporary := &Files{TempDir: dir}, write("kept.png", file), write("tty-graphics-protocol-1", file)
	link, pipe := filepath.Join(dir, "tty-graphics-protocol-link"), filepath.Join(dir, "tty-graphics-protocol-pipe")
	require.NoError(t, os.Symlink(kept, link))
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))

	_, err := load("f=100,t=t", []byte(temporary), nil)
	require.Equal(t, errFile, err, "on another machine")
	for _, path := range []string{pipe, dir, "/dev/null", filepath.Join(dir, "missing"), "kitty_test.go", ""} {
		_, err := load("f=100,t=t", []byte(path), files)
		assert.Equal(t, errFile, err, path)
	}
	for _, try := range [][2]string{
		{"t=f", temporary}, {"t=t", kept}, {"t=t", link},
		{fmt.Sprintf("t=f,O=3,S=%d", len(file)), write("padded", append(append([]byte("abc"), file...), "def"...))},
	} {
		_, err := load("f=100,"+try[0], []byte(try[1]), files)
		require.NoError(t, err, try)
		require.FileExists(t, try[1])
	}
	require.FileExists(t, kept)
	_, err = load("f=100,t=t", []byte(temporary), files)
	require.NoError(t, err)
	assert.NoFileExists(t, temporary)

	require.NoError(t, os.Truncate(kept, picture.MaxBytes+1))
	_, err = load("f=100,t=f", []byte(kept), files)
	assert.ErrorIs(t, err, picture.ErrTooLarge)
	assert.False(t, within(kept, dir+"-other", "", filepath.Join(dir, "kept")))
}

func TestLayout(t *testing.T) {
	img := picture.NewImage(picturetest.Quarters(40, 20))
	for keys, want := range map[string]string{
		"":              "(0,0)-(40,20) at (0,0)-(40,20) on (4,1)",
		"X=3,Y=99":      "(0,0)-(40,20) at (3,19)-(43,39) on (5,2)",
		"x=10,w=99,h=5": "(10,0)-(40,5) at (0,0)-(30,5) on (3,1)",
		"c=8":           "(0,0)-(40,20) at (0,0)-(80,40) on (8,2)",
		"r=3":           "(0,0)-(40,20) at (0,0)-(120,60) on (12,3)",
		"c=2,r=2":       "(0,0)-(40,20) at (0,0)-(20,40) on (2,2)",
		"c=2,r=2,U=1":   "(0,0)-(40,20) at (0,15)-(20,25) on (2,2)",
	} {
		c, _, _ := Parse([]byte(keys))
		p, err := c.Place(img, image.Pt(10, 20))
		require.NoError(t, err, keys)
		assert.Equal(t, want, fmt.Sprint(p.Source, " at ", p.Target, " on ", p.Cells), keys)
	}
}

func TestEveryMarkHasItsNumber(t *testing.T) {
	for want := range marks {
		got, ok := MarkNumber(kitty.Diacritic(want))
		require.True(t, ok)
		require.Equal(t, want, got)
	}
	_, ok := MarkNumber('\u0301')
	assert.False(t, ok)
}

func FuzzCommand(f *testing.F) {
	f.Add("a=T,f=24,s=1,v=1,i=3,c=2,X=1,z=-1", []byte("abc"))
	f.Add("f=100,o=z,U=1,r=9,x=1", deflated(picturetest.PNG(picturetest.Quarters(3, 3))))
	f.Fuzz(func(t *testing.T, keys string, data []byte) {
		c, _, _ := Parse([]byte(keys))
		img, err := load(keys, data, nil)
		if err == nil {
			var p picture.Placement
			if p, err = c.Place(img, image.Pt(7, 15)); err == nil {
				p.Render(image.Rectangle{Min: p.Cells.Sub(image.Pt(1, 1)), Max: p.Cells}, image.Pt(3, 5))
			}
		}
		require.Regexp(t, `^(\x1b_G[iIp=0-9,]+;[A-Za-z:, ]+\x1b\\)?$`, c.Reply(c.ID, err))
	})
}
