package screen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

func TestABurstOfSignalsKeepsTheLastOfEachKind(t *testing.T) {
	t.Parallel()
	var signals []vt.Event
	for i := range 3 * maxSignals {
		signals = addSignal(signals, vt.Event{Kind: vt.TitleChanged, Title: fmt.Sprint(i)})
		signals = addSignal(signals, vt.Event{Kind: vt.Notification, Text: fmt.Sprint(i)})
	}
	for _, text := range []string{"a", "b", "a"} {
		signals = addSignal(addSignal(signals, vt.Event{Kind: vt.Clipboard, Text: text}), vt.Event{Kind: vt.Bell})
	}
	require.Len(t, signals, maxSignals+2)
	require.Equal(t, vt.Event{Kind: vt.Notification, Text: "0"}, signals[0])
	require.Equal(t, []vt.Event{
		{Kind: vt.TitleChanged, Title: fmt.Sprint(3*maxSignals - 1)}, {Kind: vt.Clipboard, Text: "a"}, {Kind: vt.Bell},
	}, signals[len(signals)-3:])
}

// faulty is an emulator that fails when it is read or written.
type faulty struct{ vt.Emulator }

func (faulty) ReadRow(int, []vt.Cell) bool { panic("unreadable") }
func (faulty) Write([]byte)                { panic("unwritable") }

func TestAPanicResetsTheScreenAtItsSize(t *testing.T) {
	t.Parallel()
	for name, use := range map[string]func(*Screen){
		"reading": func(s *Screen) {
			cells := make([]vt.Cell, 1)
			s.Use(func(e vt.Emulator) { e.ReadRow(0, cells) })
			require.Equal(t, "b", cells[0].Text)
		},
		"writing": func(s *Screen) { s.Write([]byte("lost")) },
	} {
		failures, size := 0, vt.Size{Cols: 70, Rows: 5}
		s := &Screen{emulator: faulty{vt.New(vt.Options{Size: size})}, Hooks: Hooks{
			Options: func() vt.Options { return vt.Options{} }, Changed: func(uint64) {}, Failed: func() { failures++ },
		}}
		use(s)
		s.Write([]byte("again"))
		require.Equal(t, "berth: this screen was reset after an internal error\nagain", strings.TrimSpace(string(s.Text())), name)
		require.Equal(t, size, s.Size(), name)
		require.Equal(t, 1, failures, name)
	}
}
