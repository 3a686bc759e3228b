package vt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/require"
)

// workload returns lines of one kind of output, as a pty delivers them.
func workload(kind string, lines int) []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the build passed test cache request server error warning value 0x7f3a 1024 src/main.go:42 ok")
	if kind == "unicode" {
		words = strings.Fields("終端 多路 复用器 ターミナル 터미널 naïve café e\u0301te\u0301 λόγος привет 🚀 ✅ ─── plain")
	}
	word := func() string { return words[rng.IntN(len(words))] }
	var b bytes.Buffer
	for line := range lines {
		switch kind {
		case "tui":
			fmt.Fprintf(&b, "\x1b[%d;%dH\x1b[3%dm%s %s\x1b[K", 1+rng.IntN(40), 1+rng.IntN(150), rng.IntN(8), word(), word())
			if line%20 == 0 {
				b.WriteString("\x1b[5;35r\x1b[35;1H\r\n\x1b[10;1H\x1b[L\x1b[r")
			}
			continue
		case "log":
			fmt.Fprintf(&b, "\x1b[2m%08x\x1b[m \x1b[3%dmINFO\x1b[m ", rng.Uint32(), 1+rng.IntN(6))
		}
		for range 2 + rng.IntN(24) {
			if kind == "colour" {
				fmt.Fprintf(&b, "\x1b[38;5;%d;48;2;%d;%d;40m%s\x1b[m ", rng.IntN(256), rng.IntN(64), rng.IntN(64), word())
			} else {
				b.WriteString(word() + " ")
			}
		}
		b.WriteString("\r\n")
	}
	return b.Bytes()
}

var benchSize = Size{Cols: 200, Rows: 50}

func filled(lines int) Emulator {
	e := New(Options{Size: benchSize, Scrollback: lines})
	e.Write(workload("log", lines))
	e.Compact()
	return e
}

func BenchmarkWrite(b *testing.B) {
	for _, kind := range []string{"ascii", "colour", "unicode", "tui"} {
		data := workload(kind, 20000)
		run := func(name string, write func([]byte)) {
			b.Run(kind+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					for piece := range slices.Chunk(data, 4096) {
						write(piece)
					}
				}
			})
		}
		run("berth", New(Options{Size: benchSize, Scrollback: DefaultScrollback}).Write)
		peer := vt10x.New(vt10x.WithSize(benchSize.Cols, benchSize.Rows))
		run("vt10x", func(p []byte) { _, _ = peer.Write(p) })
	}
}

// BenchmarkMemory reports the heap of twenty quiet terminals with full histories.
func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before := heap()
		var all [20]Emulator
		for i := range all {
			all[i] = filled(DefaultScrollback)
		}
		b.ReportMetric((heap()-before)/1e6, "MB")
		runtime.KeepAlive(all)
	}
}

// BenchmarkSearch looks through 100,000 compressed lines for what is not there.
func BenchmarkSearch(b *testing.B) {
	e := filled(100000)
	for _, c := range []struct {
		name, query string
		options     SearchOptions
	}{
		{"literal", "no such text", SearchOptions{}},
		{"any case", "no such text", SearchOptions{IgnoreCase: true}},
		{"regexp", `panic: \d+`, SearchOptions{Regexp: true}},
		{"regexp with a common word", `error \d+x$`, SearchOptions{Regexp: true}},
		{"alternatives", `fatal|panic`, SearchOptions{Regexp: true, IgnoreCase: true}},
		{"regexp without a literal", `[x-z]{3}\d`, SearchOptions{Regexp: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			pattern, err := NewPattern(c.query, c.options)
			require.NoError(b, err)
			for b.Loop() {
				text := e.Freeze(true)
				if _, found := text.Find(pattern, Position{Row: text.Len()}, true); found {
					b.Fatal("the text was found")
				}
			}
		})
	}
}

func BenchmarkResize(b *testing.B) {
	long := New(Options{Size: benchSize, Scrollback: DefaultScrollback})
	for range 200 {
		long.Write(bytes.Repeat([]byte("0123456789"), 100000))
	}
	for name, e := range map[string]Emulator{"empty": filled(0), "100000 lines": filled(100000), "a line of 200 MB": long} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				e.Resize(Size{Cols: 80 + i%120, Rows: 50})
			}
		})
		b.Run(name+", then read", func(b *testing.B) {
			for b.Loop() {
				e.Freeze(true).Len()
			}
		})
	}
}

func BenchmarkSave(b *testing.B) {
	e := filled(DefaultScrollback)
	b.Run("snapshot", func(b *testing.B) {
		for b.Loop() {
			e.Snapshot()
		}
	})
	b.Run("restore", func(b *testing.B) {
		saved := savedForm(e.Snapshot())
		for b.Loop() {
			_, err := Restore(Options{Scrollback: DefaultScrollback}, saved)
			require.NoError(b, err)
		}
	})
}
