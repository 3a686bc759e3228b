package screen

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"berth/internal/picture"
	"berth/internal/picture/picturetest"
	"berth/internal/vt"
)

func TestTheScreenCanBeUsedWhileAPictureIsDecoded(t *testing.T) {
	t.Parallel()
	store := picture.NewStore(picture.TerminalBytes, picture.ServerBytes)
	s := &Screen{Hooks: Hooks{
		Options: func() vt.Options { return vt.Options{Size: vt.Size{Cols: 80, Rows: 24}, Pictures: store} },
		Changed: func(uint64) {}, Failed: func() { t.Error("the emulator failed") },
	}}
	large := image.NewGray(image.Rect(0, 0, 2000, 2000))
	output, written := "before"+picturetest.ITerm("height=2", picturetest.PNG(large))+"after", make(chan struct{})
	// Large pictures take turns, so this one cannot be decoded meanwhile.
	store.Work(large.Rect.Size(), func() {
		go func() {
			defer close(written)
			s.Write([]byte(output))
		}()
		require.Eventually(t, func() bool { return string(s.Text()[:7]) == "before\n" }, time.Minute, time.Millisecond)
		s.Change(func(e vt.Emulator) { e.Resize(vt.Size{Cols: 20, Rows: 2}) })
	})
	<-written
	require.Equal(t, "before\n          after\n", string(s.Text()))
}

func TestTheCellStaysWhileTwoClientsLook(t *testing.T) {
	t.Parallel()
	s := &Screen{Hooks: Hooks{Options: func() vt.Options { return vt.Options{} }}}
	s.Watchers.Add(func() {})
	s.SetOuter(vt.Outer{CellWidth: 7, CellHeight: 15})
	leave := s.Watchers.Add(func() {})
	s.SetOuter(vt.Outer{CellWidth: 9, CellHeight: 19})
	require.Equal(t, image.Pt(7, 15), s.Cell())
	leave()
	s.SetOuter(vt.Outer{CellWidth: 9, CellHeight: 19})
	require.Equal(t, image.Pt(9, 19), s.Cell())
}
