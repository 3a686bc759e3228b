package ui

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/paint"
	"berth/internal/vt"
	"berth/keymap"
)

type discard struct{}

func (discard) TryWrite(p []byte) int       { return len(p) }
func (discard) Write(p []byte) (int, error) { return len(p), nil }

// benchmarkKey measures a key after the prefix, down to the painted screen. It also reports the
// process's CPU time, which holds on a busy machine.
func benchmarkKey(b *testing.B, r rig, name string) {
	painter := paint.New(discard{}, r.size, paint.Detect(r.opts.Vars))
	defer painter.Close()
	r.opts.Screen = painter
	cpu := func() int64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	prefix, key, before := keyNamed("ctrl+b"), keyNamed(name), cpu()
	for b.Loop() {
		r.Update(prefix)
		r.Update(key)
	}
	b.ReportMetric(float64(cpu()-before)/float64(b.N), "cpu-ns/op")
}

func BenchmarkTabSwitch(b *testing.B) {
	for _, tabs := range []int{2, 200} {
		b.Run(fmt.Sprint(tabs, "tabs"), func(b *testing.B) { benchmarkKey(b, newRig(b, tabs, vt.Size{Cols: 200, Rows: 50}), "n") })
	}
}

func BenchmarkSessionSwitch(b *testing.B) {
	r := newRig(b, 1, vt.Size{Cols: 200, Rows: 50})
	for i := 1; i < 50; i++ {
		r.invoke(keymap.Binding{Do: fmt.Sprint("new-session project", i)})
	}
	r.awaitPrompts(b)
	benchmarkKey(b, r, ")")
}
