package record

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// noise returns bytes in which no stretch is like another.
func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// requireKeeps checks that reading from the start gives exactly the head and the tail of written.
func requireKeeps(t *testing.T, o *Output, written []byte) {
	t.Helper()
	require.EqualValues(t, len(written), o.Size())
	var offset, kept int64
	for {
		data, start := o.ReadFrom(offset, 700_001)
		if len(data) == 0 {
			break
		}
		if start != offset {
			require.Equal(t, [2]int64{headSize, int64(len(written)) - tailSize}, [2]int64{offset, start})
		}
		offset, kept = start+int64(len(data)), kept+int64(len(data))
		require.True(t, bytes.Equal(written[start:offset], data), "at %d of %d", start, len(written))
	}
	require.EqualValues(t, min(len(written), headSize+tailSize), kept)
}

func TestHeadAndTailAreKept(t *testing.T) {
	data := noise(18 << 20)
	for _, options := range []Options{onDisk, {}} {
		dir := t.TempDir()
		l := open(t, dir, options)
		require.NoError(t, l.Put(Run{ID: 1, State: Running}))
		written := 0
		for _, size := range []int{0, 1, headSize, 8 << 20, 8<<20 + 1, headSize + ringSize, headSize + ringSize + 1, len(data)} {
			l.Output(1).Write(data[written:size])
			written = size
			if options.OnDisk {
				l = open(t, dir, options)
			}
			requireKeeps(t, l.Output(1), data[:size])
		}
	}
}

func TestWriteCutShortByAKillSpoilsNothing(t *testing.T) {
	data, dir := noise(10<<20), t.TempDir()
	l := open(t, dir, onDisk)
	require.NoError(t, l.Put(Run{ID: 1, State: Running}))
	o := l.Output(1)
	o.Write(data)
	at, _ := place(o.count)
	_, err := o.file.WriteAt(make([]byte, maxWrite), int64(headerSize)+at)
	require.NoError(t, err)
	requireKeeps(t, open(t, dir, onDisk).Output(1), data)
}

func TestCutOutputFileKeepsWhatIsIntact(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, onDisk)
	finish(t, l, 1, "one\ntwo\n")
	require.NoError(t, os.Truncate(l.outputPath(1), int64(headerSize)+4))
	text, end, truncated := open(t, dir, onDisk).Output(1).Excerpt(0, 0)
	assert.Equal(t, "one\n[berth: 4 bytes left out]\n", string(text))
	assert.EqualValues(t, 8, end)
	assert.True(t, truncated)
}

func TestFailingDiskLosesNoOutput(t *testing.T) {
	o := open(t, t.TempDir(), onDisk).Output(1)
	o.Write([]byte("before "))
	readOnly, err := os.Open(o.path)
	require.NoError(t, err)
	require.NoError(t, o.file.Close())
	o.file = readOnly
	o.Write([]byte("after"))
	requireKeeps(t, o, []byte("before after"))
}

func TestExcerpt(t *testing.T) {
	note := regexp.MustCompile(`(?s)^(.*?)\n?\[berth: (\d+) bytes left out\]\n(.*)$`)
	var all strings.Builder
	for i := 0; all.Len() < 3000; i++ {
		fmt.Fprintf(&all, "%dé日🙂", i)
	}
	o := open(t, t.TempDir(), onDisk).Output(1)
	o.Write([]byte(all.String()))
	for _, since := range []int{0, 10, all.Len(), all.Len() + 5} {
		want := all.String()[min(since, all.Len()):]
		for limit := 1; limit < 3100; limit += 1 + limit/10 {
			text, end, truncated := o.Excerpt(int64(since), limit)
			require.EqualValues(t, all.Len(), end)
			require.Equal(t, len(want) > limit, truncated)
			require.LessOrEqual(t, len(text), limit)
			require.True(t, utf8.Valid(text))
			if !truncated {
				require.Equal(t, want, string(text))
			} else if limit > 60 {
				parts := note.FindStringSubmatch(string(text))
				head, tail := parts[1], parts[3]
				require.True(t, strings.HasPrefix(want, head) && strings.HasSuffix(want, tail))
				require.Equal(t, strconv.Itoa(len(want)-len(head)-len(tail)), parts[2])
				require.Greater(t, min(len(head), len(tail)), limit/2-25)
			}
		}
	}
}

func TestExcerptAroundWhatWasNotKept(t *testing.T) {
	data := bytes.Repeat([]byte("0123456\n"), 10<<17)
	o := open(t, t.TempDir(), onDisk).Output(1)
	o.Write(data)
	for since, want := range map[int64]int{0: 8 << 20, 3 << 20: 5 << 20, 5 << 20: 4 << 20} {
		text, _, truncated := o.Excerpt(since, 0)
		note := Omission(int64(len(data)-want) - since)
		assert.True(t, truncated)
		assert.Len(t, text, want+len(note))
		assert.Equal(t, want-tailSize, bytes.Index(text, []byte(note)))
	}
}

func TestExcerptWaitsForAWholeCharacter(t *testing.T) {
	o := open(t, t.TempDir(), onDisk).Output(1)
	o.Write([]byte("a\xe6\x97"))
	text, end, _ := o.Excerpt(0, 0)
	assert.Equal(t, "a", string(text))
	changed := o.Changed()
	o.Write([]byte("\xa5\xe6"))
	<-changed
	changed = o.Changed()
	o.Close()
	<-changed
	text, _, _ = o.Excerpt(end, 0)
	assert.Equal(t, "日\xe6", string(text))
}

func TestMemoryStaysLevel(t *testing.T) {
	o := open(t, t.TempDir(), onDisk).Output(1)
	chunk, total := noise(32<<10), testenv.Scale(64<<20, 1<<30)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range total / len(chunk) {
		o.Write(chunk)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	assert.EqualValues(t, total, o.Size())
	info, err := os.Stat(o.path)
	require.NoError(t, err)
	assert.EqualValues(t, headerSize+headSize+ringSize, info.Size())
}
