package vt

import (
	"encoding/base64"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/picture"
	"berth/internal/picture/picturetest"
)

func TestTilesDoNotGrowAReadersCell(t *testing.T) { assert.EqualValues(t, 48, unsafe.Sizeof(Cell{})) }

func pictureTerm(cols, rows int) *term {
	return termWith(Options{Size: Size{Cols: cols, Rows: rows}, Scrollback: 50, Pictures: picture.NewStore(picture.TerminalBytes, picture.ServerBytes)})
}

// quarters takes four columns and two rows.
func quarters() *image.NRGBA { return picturetest.Quarters(40, 40) }

func kittyCommand(keys string) string { return picturetest.Kitty(keys, nil) }
func kittyImage(keys string) string {
	return picturetest.Kitty("f=100,"+keys, picturetest.PNG(quarters()))
}

// drawing is like shown, but with the history, and with A to D for the colour at the top left of each tile.
func (t *term) drawing() string {
	text := t.Freeze(true)
	rows, cells := make([]string, text.Len()), make([]Cell, text.Cols())
	for y := range rows {
		text.ReadRow(y, cells)
		for _, c := range cells {
			if p, ok := t.options.Pictures.Placement(c.Tile.Handle()); ok {
				pixels := p.Render(image.Rectangle{Min: c.Tile.At(), Max: c.Tile.At().Add(image.Pt(1, 1))}, p.Cell)
				c.Text = string(rune('A' + slices.Index(picturetest.Colors[:], pixels.NRGBAAt(0, 0))))
			} else if c.Text == "" && c.Span != Tail {
				c.Text = " "
			}
			rows[y] += c.Text
		}
		rows[y] = strings.TrimRight(rows[y], " ")
	}
	return strings.TrimRight(strings.Join(rows, "|"), "|")
}

func TestAPictureBelongsToItsCells(t *testing.T) {
	t.Parallel()
	for name, shows := range picturetest.Each(quarters()) {
		for after, want := range map[string]string{
			"":               "xAABB| CCDD",
			"^5H\n\n\n\n":    "xAABB| CCDD",
			"^1;3Hy":         "xAyBB| CCDD",
			"^2;4H^K":        "xAABB| CC",
			"^H^2@":          "  xAABB| CCDD",
			"^2H^L":          "xAABB|| CCDD",
			"^H^2J^3J":       "",
			"^?1049h^?1049l": "xAABB| CCDD",
		} {
			for _, output := range []string{shows, wrapped(shows)} {
				term := pictureTerm(10, 5).send("x" + output + after)
				require.Equal(t, want, term.drawing(), "%s, then %q", name, after)
				require.Regexp(t, `^[xy |]*$`, term.lines())
				term.reload(t)
				require.Equal(t, want, term.drawing(), "%s, then %q and a restart", name, after)
				require.NoError(t, checkIntegrity(term.Emulator))
			}
		}
	}
}

func TestWhereAPictureLeavesTheCursor(t *testing.T) {
	t.Parallel()
	shows, file := picturetest.Each(quarters()), picturetest.PNG(quarters())
	for output, want := range map[string]string{
		"x" + shows["sixel"]:                                              "xAABB| CCDD| z",
		"x^?8452h" + shows["sixel"]:                                       "xAABB| CCDDz",
		"^3;3H^?80h" + shows["sixel"]:                                     "AABB|CCDD|  z",
		"^?1049h^2H" + shows["sixel"]:                                     "|AABB|zCDD",
		"x" + shows["kitty"]:                                              "xAABB| CCDDz",
		"^3H" + shows["kitty"]:                                            "||AABB|CCDDz",
		"^8G" + shows["kitty"]:                                            "       AAB|       CCD|z",
		kittyImage("a=T,C=1"):                                             "zABB|CCDD",
		"^3H" + kittyImage("a=T,C=1") + "\n\n":                            "||AABB|CCDD|z",
		"x" + shows["iterm2"]:                                             "xAABB| CCDDz",
		"^9G" + shows["iterm2"]:                                           "        AB|z",
		picturetest.ITerm("doNotMoveCursor=1", file):                      "zABB|CCDD",
		picturetest.ITerm("width=20%", file):                              "ABz",
		picturetest.ITerm("width=8;height=20px", file):                    "ABz",
		picturetest.ITerm("inline=0", file):                               "z",
		picturetest.ITerm("width=6;height=1;preserveAspectRatio=0", file): "AAABBBz",
	} {
		assert.Equal(t, want, pictureTerm(10, 3).send(output+"z").drawing(), "%.40q", output)
	}
}

func TestAPictureComesInPieces(t *testing.T) {
	t.Parallel()
	var chunks, parts string
	for piece := range slices.Chunk(picturetest.PNG(quarters()), 20) {
		chunks += picturetest.Kitty("m=1", piece)
		parts += "\x1b]1337;FilePart=" + base64.StdEncoding.EncodeToString(piece) + "\a"
	}
	chunks = kittyCommand("a=T,f=100,i=7,m=1") + chunks + kittyCommand("m=0")
	for _, output := range []string{chunks, "\x1b]1337;MultipartFile=inline=1\a" + parts + "\x1b]1337;FileEnd\a", picturetest.Sixel(quarters())} {
		term := pictureTerm(10, 5)
		for _, b := range []byte(output) {
			term.Write([]byte{b})
		}
		assert.Equal(t, "AABB|CCDD", term.drawing())
	}
	abandoned := kittyCommand("a=T,f=100,m=1") + "\x1b]133;A\a\x1b]133;C\a"
	assert.Equal(t, "\x1b_Gi=7;OK"+st, string(pictureTerm(10, 5).send(abandoned+chunks).replies))
}

func TestAResizeCutsAPictureAndBringsItBack(t *testing.T) {
	t.Parallel()
	for _, scroll := range []string{"", strings.Repeat("¶", 20)} {
		term := pictureTerm(3, 6).send(picturetest.Sixel(quarters()) + "abcde" + scroll)
		for _, step := range []struct {
			cols int
			want string
		}{{3, "AAB|CCD|abc|de"}, {9, "AABB|CCDD|abcde"}, {2, "AA|CC|ab|cd|e"}, {3, "AAB|CCD|abc|de"}, {4, "AABB|CCDD|abcd|e"}} {
			term.Resize(Size{Cols: step.cols, Rows: 6})
			term.reload(t)
			assert.Equal(t, step.want, term.drawing())
		}
	}
}

func TestSearchFindsTextAfterAPicture(t *testing.T) {
	t.Parallel()
	text := pictureTerm(10, 3).send(kittyImage("a=T") + "é終x").Freeze(true)
	pattern, err := NewPattern("x", SearchOptions{})
	require.NoError(t, err)
	assert.Equal(t, Position{Row: 1, Col: 7}, text.Matches(pattern, 0, 3)[0].Start)
}

func TestKittyReplies(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]string{
		picturetest.Kitty("a=q,i=1,s=1,v=1,f=24", []byte("abc")) + kittyCommand("a=p,i=1"): "i=1;OK i=1;ENOENT:no such image",
		kittyImage("i=1") + kittyImage("I=9") + kittyCommand("a=p,I=9,p=4"):                "i=1;OK i=2,I=9;OK i=2,I=9,p=4;OK",
		kittyImage("a=T") + kittyImage("i=1,q=1") + kittyCommand("a=p,i=2,q=2"):            "",
		kittyCommand("i=1,f=100,q=1"):                                                 "i=1;EINVAL:the picture is broken",
		kittyCommand("i=1,s=9999,v=9999"):                                             "i=1;EFBIG:the picture is too large",
		kittyImage("i=1,a=T,c=9999"):                                                  "i=1;EFBIG:the picture is too large",
		kittyCommand("i=1,t=f"):                                                       "i=1;EBADF:the file cannot be read",
		kittyCommand("i=1,t=s") + kittyCommand("i=1,a=f"):                             "i=1;EINVAL:not supported i=1;EINVAL:not supported",
		kittyImage("i=1,q=1") + "\x1bc" + kittyCommand("a=p,i=1"):                     "i=1;ENOENT:no such image",
		kittyImage("i=1,q=1") + kittyCommand("a=d,d=i,i=1") + kittyCommand("a=p,i=1"): "i=1;OK",
		kittyImage("i=1,q=1") + kittyCommand("a=d,d=I,i=1") + kittyCommand("a=p,i=1"): "i=1;ENOENT:no such image",
	} {
		got := strings.NewReplacer("\x1b_G", "", st, " ").Replace(string(pictureTerm(10, 5).send(output).replies))
		assert.Equal(t, want, strings.TrimSpace(got), "%.40q", output)
	}
}

func TestKittyPlacementsAreDeletedAndUncoverTheText(t *testing.T) {
	t.Parallel()
	const both, neither, left, right = "AABBeAABB|CCDD CCDD", "a終defg", "AABBefg|CCDD", "a終deAABB|     CCDD"
	setUp := "a終defg^H" + kittyImage("a=T,i=1,p=5,C=1") + "^6G" + kittyImage("a=T,I=3,z=4,C=1")
	for keys, want := range map[string]string{
		"": neither, "d=A": neither, "d=i,i=1": right, "d=i,i=1,p=6": both, "d=n,I=3": left, "d=c": left,
		"d=p,x=4,y=2": right, "d=q,x=4,y=2,z=4": both, "d=x,x=9": left, "d=y,y=2": neither, "d=y,y=3": both,
		"d=z,z=4": left, "d=r,x=2,y=9": left, "d=f": both,
	} {
		assert.Equal(t, want, pictureTerm(10, 3).send(setUp+kittyCommand("a=d,"+keys)).drawing(), keys)
	}
	for output, want := range map[string]string{
		"^3H" + kittyCommand("a=p,i=1,p=5,r=1,c=2"):                           right + "|AB",
		"^4G" + kittyCommand("a=p,i=1"):                                       "AABAAAABB|CCDCCCCDD",
		"^4G" + kittyCommand("a=p,i=1,p=2") + kittyCommand("a=d,d=i,i=1,p=2"): both,
		"^4G" + kittyCommand("a=p,i=1") + kittyCommand("a=d"):                 neither,
		kittyImage("i=1"): right,
		kittyCommand("a=d") + "^H" + kittyCommand("a=p,i=1,z=-1"): neither + "|CCDD",
	} {
		assert.Equal(t, want, pictureTerm(10, 3).send(setUp+output).drawing(), "%.40q", output)
	}
}

func TestKittyPlaceholders(t *testing.T) {
	t.Parallel()
	marks := strings.NewReplacer("#", "\U0010eeee", "⁰", "\u0305", "¹", "\u030d", "²", "\u030e")
	for _, c := range []struct{ id, text, want string }{
		{"42", "^38;5;42m#⁰⁰#⁰¹#⁰²¶#¹²#¹⁰^mx", "AAB|DCx"},
		{"42", "^38;5;42m#⁰####¶#¹###", "AABB|CCDD"},
		{"66051", "^38;2;1;2;3m#¹¹#^38;5;42m#⁰⁰", "CD"},
		{"33554474", "^38;5;42m#⁰¹²#¶#⁰¹", "AB"},
	} {
		place, text := kittyImage("a=T,U=1,c=4,r=2,i="+c.id), marks.Replace(c.text)
		for _, output := range []string{place + text, text + place} {
			term := pictureTerm(10, 3).send(output)
			term.reload(t)
			assert.Equal(t, c.want, term.drawing(), c.text)
			assert.Regexp(t, `^[ x\n]*$`, string(term.Freeze(true).Capture(CaptureOptions{ANSI: true})))
			version := term.RowVersion(0)
			assert.NotContains(t, term.send(kittyCommand("a=d,d=i,i="+c.id)).drawing(), c.want[:1])
			assert.NotEqual(t, version, term.RowVersion(0))
		}
	}
}

func TestPicturesAreAdvertisedOnlyWhileTheyAreTaken(t *testing.T) {
	t.Parallel()
	queries := "^c^?1;1S^?2;1S^?2;4S^?3;1S" + picturetest.Kitty("a=q,i=1,s=1,v=1,f=24", []byte("abc")) + "\x1b]1337;ReportCellSize\a"
	term := pictureTerm(10, 3).send(queries)
	assert.Equal(t, notation.Replace("^?64;4;6;21;22;28;52c^?1;0;1024S^?2;0;100;60S^?2;0;4096;4096S^?3;1;0S\x1b_Gi=1;OK"+st+
		"\x1b]1337;ReportCellSize=20.0;10.0;1.0"+st), string(term.replies))
	term.replies = nil
	term.options.Pictures.SetEnabled(false)
	assert.Empty(t, term.send(queries+picturetest.Sixel(quarters())).drawing())
	assert.Equal(t, notation.Replace("^?64;6;21;22;28;52c^?1;3;0S^?2;3;0S^?2;3;0S^?3;1;0S"), string(term.replies))
}

func TestPixelsGoWithTheirLastCell(t *testing.T) {
	t.Parallel()
	term := pictureTerm(10, 3)
	store, shows := term.options.Pictures, picturetest.Sixel(quarters())
	blobs := func() (serials []uint64) {
		for _, blob := range term.Snapshot().Blobs() {
			serials = append(serials, blob.Serial)
		}
		return serials
	}
	term.send(shows)
	once := blobs()
	require.Len(t, once, 1)
	term.send(shows + strings.Repeat("¶", 30))
	assert.Equal(t, once, blobs(), "shown twice, and in the history")
	term.send("^3J")
	assert.Empty(t, blobs())
	assert.Zero(t, store.Bytes())

	for i := range 300 {
		term.send("^H" + picturetest.Sixel(picturetest.Quarters(10+i, 10)))
	}
	assert.Less(t, store.Bytes(), 100*16<<10, "a video's old frames")

	term.SetScrollback(10000, 0)
	term.send("^H^2J^3J" + shows + strings.Repeat("^31msome text^m¶", 9000))
	term.Compact()
	assert.True(t, strings.HasPrefix(term.drawing(), "AABB|CCDD|some"), "in a sealed block")

	term.DropPictures()
	assert.Zero(t, store.Bytes())
	term.send(shows)
	term.Emulator = nil
	assert.Eventually(t, func() bool { runtime.GC(); return store.Bytes() == 0 }, time.Minute, time.Millisecond, "with the emulator")
}

func TestAPicturePastALimitIsDropped(t *testing.T) {
	t.Parallel()
	filler := []byte(strings.Repeat("A", 1<<20))
	for start, end := range map[string]string{"\x1bPq": st, "\x1b_Ga=T,f=100;": st, "\x1b]1337;File=inline=1:": "\a"} {
		term := pictureTerm(10, 3).send(start)
		for range picture.MaxEncodedBytes>>20 + 2 {
			term.Write(filler)
		}
		require.Less(t, len(savedForm(term.Snapshot())), 1000)
		assert.Equal(t, "x", term.send(end+"x").drawing())
		require.NoError(t, checkIntegrity(term.Emulator))
	}
	term := pictureTerm(10, 3).send(kittyImage("i=1,q=2"))
	term.send(strings.Repeat(kittyCommand("a=p,i=1,q=2,U=1,p=1"), 2))
	for i := range maxPlacements + 10 {
		term.send(kittyCommand(fmt.Sprint("a=p,i=1,q=2,U=1,p=", i+1)))
	}
	assert.LessOrEqual(t, len(term.Emulator.(*native).pictures.placements), maxPlacements)
}

// withPictures mixes pictures and commands about them into anything else.
func (g generator) withPictures(n int) (out []byte) {
	for range n {
		small := picturetest.Quarters(1+g.IntN(60), 1+g.IntN(60))
		keys := g.pick("i=1", "i=2,p=1", "I=1", "i=1,U=1") + g.pick("", ",C=1", ",z=-1", ",z=1,C=1", ",c=30", ",x=3,r=2")
		out = append(append(out, g.anything(g.IntN(5))...), "\x18"+g.pick(
			picturetest.Sixel(small), picturetest.ITerm(g.pick("", "height=3"), picturetest.PNG(small)),
			picturetest.Kitty("a=T,f=100,"+keys, picturetest.PNG(small)), kittyCommand("a=p,"+keys),
			kittyCommand("a=d,x=1,y=2,i=1,d="+g.pick("a", "I", "c", "p", "Y")), "\x1b[38;5;1m\U0010eeee\u030d\U0010eeee")...)
	}
	return out
}

// FuzzPictures is FuzzParser for an emulator that takes pictures.
func FuzzPictures(f *testing.F) {
	for seed := range uint64(15) {
		g := generator{rand.New(rand.NewPCG(seed, 3))}
		f.Add(g.withPictures(15), uint8(g.IntN(24)), uint8(g.IntN(24)))
	}
	f.Fuzz(func(t *testing.T, data []byte, before, after uint8) {
		whole, split := pictureTerm(int(before%24), 6), pictureTerm(int(before%24), 6)
		for _, half := range [][]byte{data[:len(data)/2], data[len(data)/2:]} {
			whole.Write(half)
			for piece := range slices.Chunk(half, 5) {
				split.Write(piece)
			}
			for _, term := range []*term{whole, split} {
				require.NoError(t, checkIntegrity(term.Emulator))
				term.Resize(Size{Cols: int(after % 24), Rows: 4})
				require.NoError(t, checkIntegrity(term.Emulator))
			}
		}
		split.reload(t)
		require.Equal(t, whole.drawing(), split.drawing())
	})
}
