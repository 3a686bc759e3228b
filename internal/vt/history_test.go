package vt

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func numbered(from, end int) string {
	var b strings.Builder
	for i := from; i < end; i++ {
		fmt.Fprintf(&b, "line %d of a long history\n", i)
	}
	return b.String()
}

func (t *term) print(lines string) *term { return t.send(strings.ReplaceAll(lines, "\n", "\r\n")) }

func captured(text *Text) string { return string(text.Capture(CaptureOptions{Join: true})) }

func TestHistoryKeepsExactlyItsLines(t *testing.T) {
	t.Parallel()
	for _, cols := range []int{80, 10} {
		e := termWith(Options{Size: Size{Cols: cols, Rows: 1}, Scrollback: 5000}).print(numbered(0, 12000))
		assert.Equal(t, numbered(7000, 12000)+"\n", captured(e.Freeze(true)))
		e.Compact()
		e.Resize(Size{Cols: 17, Rows: 1})
		assert.Equal(t, numbered(7000, 12000)+"\n", captured(e.Freeze(true)))
		require.NoError(t, checkIntegrity(e.Emulator))
	}
}

func TestChangingTheLimitsOfALiveScreen(t *testing.T) {
	t.Parallel()
	e := termWith(Options{Size: Size{Cols: 20, Rows: 1}, Scrollback: 9000}).print(numbered(0, 12000))
	before := e.Freeze(true)
	shows := func(want string) {
		t.Helper()
		assert.Equal(t, want+"\n", captured(e.Freeze(true)))
		require.NoError(t, checkIntegrity(e.Emulator))
	}
	e.SetScrollback(100, 0)
	shows(numbered(11900, 12000))
	e.SetScrollback(5000, 0)
	shows(numbered(11900, 12000))
	e.print(numbered(12000, 18000))
	shows(numbered(13000, 18000))

	e.SetScrollback(5000, 8000)
	kept := captured(e.Freeze(true))
	assert.InDelta(t, 6000, len(kept), 2000)
	shows(numbered(0, 18000)[len(numbered(0, 18000))-len(kept)+1:])
	e.SetScrollback(0, 0)
	e.print("gone\n")
	shows("")
	assert.Equal(t, numbered(3000, 12000)+"\n", captured(before), "an earlier snapshot")
}

func TestWhatJoinsTheHistory(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ input, want string }{
		"a region at the top":        {"^3Hc^1;2r1¶2¶3", "1|2|3|c"},
		"not a region below it":      {"a^2;3r^2H1¶2¶3", "a|2|3"},
		"not deleted lines":          {"1¶2^H^M", "2"},
		"not the alternate screen":   {"a^?1049h1¶2¶3¶4^?1049l", "a"},
		"what it hides is captured":  {"a¶^?1049h^Halt", "a|alt"},
		"a cleared screen":           {"1¶2^H^2J3", "1|2|3"},
		"less the prompt that did":   {"1¶\x1b]133;A\a$ ^H^2J$ ", "1|$"},
		"ED 3 empties it":            {"1¶2¶3¶4^3J", "2|3|4"},
		"the reset command keeps it": {"1¶2¶3¶4\x1bc", "1"},
	} {
		assert.Equal(t, c.want, newTerm(8, 3).send(c.input).lines(), name)
	}
	assert.Equal(t, "2", termWith(Options{}).send("1¶2").lines(), "without scrollback")
}

func TestAnEndlessLineIsCappedInBytes(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	e := termWith(Options{Size: Size{Cols: 80, Rows: 24}, Scrollback: 100, ScrollbackBytes: limit})
	e.Write(bytes.Repeat([]byte("0123456789"), limit/2))
	e.send("end")
	for _, cols := range []int{33, 200} {
		e.Resize(Size{Cols: cols, Rows: 24})
		text := captured(e.Freeze(true))
		assert.InDelta(t, limit*0.9, len(text), limit*0.1)
		assert.True(t, strings.HasSuffix(strings.Repeat("0123456789", limit/10)+"end", strings.TrimSpace(text)))
	}
}

func TestAFloodMakesNoGarbage(t *testing.T) {
	e, data := New(Options{Size: benchSize, Scrollback: 1000}), workload("log", 4000)
	e.Write(data)
	assert.Less(t, testing.AllocsPerRun(3, func() { e.Write(data) }), 40.0, "allocations in 4000 lines")
}

func TestCompactingShrinksTheHistory(t *testing.T) {
	t.Parallel()
	h, held := &filled(DefaultScrollback).(*native).history, 0
	for _, b := range h.full {
		held += cap(b.text) + cap(b.meta)
	}
	assert.Less(t, held, h.size*2/5)
}

func TestSnapshotsStayStillWhileOutputArrives(t *testing.T) {
	t.Parallel()
	e := termWith(Options{Size: Size{Cols: 40, Rows: 1}, Scrollback: 3000}).print(numbered(0, 3000))
	text, save, want := e.Freeze(true), e.Snapshot(), numbered(0, 3000)+"\n"
	check := func() {
		assert.Equal(t, want, captured(text))
		if restored, err := Restore(e.options, savedForm(save)); assert.NoError(t, err) {
			assert.Equal(t, want, captured(restored.Freeze(true)))
		}
	}
	var readers sync.WaitGroup
	readers.Go(check)
	readers.Go(check)
	e.Resize(Size{Cols: 30, Rows: 9})
	e.print(numbered(3000, 15000)).Compact()
	readers.Wait()
	check()
}

func TestText(t *testing.T) {
	t.Parallel()
	e := newTerm(6, 2).send("\x1b]133;A\a$ \x1b]133;B\als¶\x1b]133;C\a^31mabc  終x^m\x1b]133;D;0\a¶^44m^K¶")
	text := e.Freeze(true)
	assert.Equal(t, []int{5, 3, 6}, []int{text.Len(), text.Top(), text.Cols()})
	assert.Equal(t, []string{"", "abc  ", "終x", ""}, []string{text.RowText(-1), text.RowText(1), text.RowText(2), text.RowText(5)})
	assert.Equal(t, []bool{true, false}, []bool{text.Wrapped(1), text.Wrapped(2)})
	assert.Equal(t, "$ ls\nabc\n終x\n\n\n", string(text.Capture(CaptureOptions{})))
	assert.Equal(t, notation.Replace("$ ls\n^0;31mabc  終x^0m\n^0;44m      ^0m\n^0;44m      ^0m\n"),
		string(text.Capture(CaptureOptions{ANSI: true, Join: true})))
	assert.Equal(t, []string{"A 0,0", "B 2,0", "C 0,1", "D 3,2"}, e.observe().Marks)
	e.Resize(Size{Cols: 20, Rows: 2})
	assert.Equal(t, []string{"A 0,0", "B 2,0", "C 0,1", "D 8,1"}, e.observe().Marks)
}

func TestAnAlmostEmptyScreenIsSmall(t *testing.T) {
	const rounds = 100
	output := []byte("\x1b]133;A\a\x1b[32m~/app\x1b[m $ \x1b]133;B\als\r\n\x1b]133;C\ago.mod\r\nmain.go\r\n")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range rounds {
		e := New(Options{Size: Size{Cols: 120, Rows: 40}, Scrollback: DefaultScrollback})
		e.Write(output)
		savedForm(e.Snapshot())
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc)/rounds, 14<<10, "bytes allocated; the cells of all rows would take 40 KiB")
}
