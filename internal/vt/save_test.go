package vt

import (
	"bytes"
	"hash/crc32"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sampleOutput is what testdata/screen.v1 was saved after, at 10 by 3.
const sampleOutput = "\x1b]2;title\a\x1b]7;file:///src\a\x1b]133;A\a$ ls¶\x1b]133;C\a^1;31mred^m 終e\u0301 wrapped¶" +
	"\x1b]8;;http://a\alink\x1b]8;;\a¶^44m^K^m¶$ ^?2004h^>1u^?1049h^?1002;1006h^2;3r^2Halt^4:3m^38;5"

// sampleStatus came before that for testdata/screen.v2, whose history has a full block.
const sampleStatus = "\x1b]7501;state=done:app=make\a\x1b]7501;state=error:id=a/b:title=QQ:msg=aGk\a\x1b]9;4;2\a"

func TestASampleOfEachVersionLoads(t *testing.T) {
	t.Parallel()
	for name, output := range map[string]string{"screen.v1": sampleOutput, "screen.v2": sampleStatus + sampleOutput} {
		saved, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		want, got := newTerm(10, 3).send(output), newTerm(1, 1)
		want.events = nil
		got.Emulator, err = Restore(got.options, saved)
		require.NoError(t, err)
		assert.Equal(t, "$ ls|red 終e\u0301 wrapped|link||$||alt", got.lines())
		for _, more := range []string{";9mx¶¶y", "^?1049lz"} {
			assert.Equal(t, want.send(more).observe(), got.send(more).observe(), name)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	t.Parallel()
	saved := savedForm(newTerm(10, 3).send(sampleOutput).Snapshot())
	for i := range saved {
		_, err := Restore(Options{}, saved[:i])
		require.ErrorIs(t, err, ErrDamaged, "cut at %d", i)
		flipped := bytes.Clone(saved)
		flipped[i] ^= SaveVersion // a version stays no later than this one
		_, err = Restore(Options{}, flipped)
		require.ErrorIs(t, err, ErrDamaged, "flipped at %d", i)
	}
	forged := withChecksum(bytes.Replace(saved[:len(saved)-crc32.Size], []byte("alt"), []byte("\x1b[m"), 1))
	_, err := Restore(Options{}, forged)
	require.ErrorIs(t, err, ErrDamaged, "a control character in a row")

	saved[len(SaveMagic)]++
	_, err = Restore(Options{}, saved)
	require.ErrorIs(t, err, ErrNewer)
}

func TestRestoreObeysNewLimits(t *testing.T) {
	t.Parallel()
	e := newTerm(40, 1).print(numbered(0, 9000))
	e.options.Scrollback = 10
	e.reload(t)
	assert.Equal(t, numbered(8990, 9000)+"\n", captured(e.Freeze(true)))
}

func TestEitherEmulatorRestoresTheOthersScreen(t *testing.T) {
	t.Parallel()
	for _, kinds := range [][2]Kind{{Native, VT10x}, {VT10x, Native}, {VT10x, VT10x}} {
		e := termWith(Options{Kind: kinds[0], Size: Size{Cols: 10, Rows: 3}})
		e.send("\x1b]2;title\amain¶^?1049;2004h^Halt^32m^2;")
		e.options.Kind = kinds[1]
		e.reload(t)
		assert.Equal(t, "alt|  x", e.send("3Hx").shown(), kinds)
		assert.Equal(t, Style{Fg: Indexed(2)}, e.row(1)[2].Style)
		assert.Equal(t, Modes{AltScreen: true, BracketedPaste: true}, e.Modes())
		assert.Equal(t, "title", e.Title())
		assert.Equal(t, "main|y", e.send("^?1049ly").shown(), kinds)
	}
}

func TestAnOldPromptDoesNotComeBackBehindTheAlternateScreen(t *testing.T) {
	t.Parallel()
	for _, kind := range []Kind{Native, VT10x} {
		e := termWith(Options{Kind: kind, Size: Size{Cols: 10, Rows: 4}}).send("\x1b]133;A\a$ ")
		e.Resize(Size{Cols: 12, Rows: 4})
		e.send("vi¶\x1b]133;C\aoutput^?1049h")
		e.Resize(Size{Cols: 14, Rows: 4})
		e.ResetModes()
		assert.Equal(t, "$ vi|output", e.shown(), kind)
	}
}

func TestVT10xIsSparedWhatItMisreads(t *testing.T) {
	t.Parallel()
	e := termWith(Options{Kind: VT10x, Size: Size{Cols: 10, Rows: 3}})
	e.send("\x1b)0a^>1u^?u^?1049lb\xc3").send("\xa9^;6H^7;31mc^6n")
	assert.Equal(t, "abé  c", e.shown())
	assert.Equal(t, Style{Fg: Indexed(1), Attrs: Reverse}, e.row(0)[5].Style)
	assert.Equal(t, "\x1b[?1u\x1b[1;7R", string(e.replies))
	e.Resize(Size{Cols: 3, Rows: 2})
	assert.Equal(t, "abé", e.shown())
}
