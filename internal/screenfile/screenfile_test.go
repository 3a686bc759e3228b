package screenfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/store"
	"berth/internal/testenv"
	"berth/internal/vt"
)

// rig is a screen with its file, and a meter on the folder.
type rig struct {
	vt.Emulator
	t       *testing.T
	options vt.Options
	path    string
	file    *File
	random  *rand.Rand
	// seen holds the files as they were after the last save.
	seen map[string]fs.FileInfo
}

func newRig(t *testing.T, scrollback int) *rig {
	o := vt.Options{Size: vt.Size{Cols: 200, Rows: 50}, Scrollback: scrollback}
	path := filepath.Join(t.TempDir(), "t1.screen")
	return &rig{Emulator: vt.New(o), t: t, options: o, path: path, file: New(path), random: rand.New(rand.NewPCG(1, 2))}
}

// print writes lines that do not compress well.
func (r *rig) print(lines int) {
	var out []byte
	for range lines {
		out = fmt.Appendf(out, "\x1b[3%dm%x\x1b[m %x %x\r\n", r.random.IntN(8), r.random.Uint32(), r.random.Uint64(), r.random.Uint64())
	}
	r.Write(out)
}

func (r *rig) files() (files map[string]fs.FileInfo, total int) {
	files = map[string]fs.FileInfo{}
	require.NoError(r.t, filepath.Walk(filepath.Dir(r.path), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path], total = info, total+int(info.Size())
		}
		return err
	}))
	return files, total
}

// save returns how many bytes were added to files, or are in new ones.
func (r *rig) save() (written int) {
	r.t.Helper()
	require.NoError(r.t, r.file.Write(r.Snapshot()))
	files, written := r.files()
	for path, info := range files {
		if old := r.seen[path]; old != nil && os.SameFile(old, info) {
			written -= int(old.Size())
		}
	}
	r.seen = files
	return written
}

// state is all that a screen shows and has been told.
func state(e vt.Emulator) string {
	return fmt.Sprint(e.Size(), e.Cursor(), e.Modes(), e.Title(), e.Status(), "\n", string(e.Freeze(true).Capture(vt.CaptureOptions{ANSI: true})))
}

func (r *rig) requireLoads() vt.Emulator {
	r.t.Helper()
	loaded, err := Load(r.path, r.options)
	require.NoError(r.t, err)
	require.Equal(r.t, state(r), state(loaded))
	return loaded
}

func (r *rig) read() []byte {
	data, err := os.ReadFile(r.path)
	require.NoError(r.t, err)
	return data
}

func TestWhateverHappensTheLastSaveLoads(t *testing.T) {
	t.Parallel()
	for seed := range testenv.Scale(3, 100) {
		r := newRig(t, 300)
		r.random, r.options.ScrollbackBytes = rand.New(rand.NewPCG(uint64(seed), 0)), 16<<10
		r.SetScrollback(r.options.Scrollback, r.options.ScrollbackBytes)
		for range 60 {
			switch n := r.random.IntN; n(12) {
			case 0, 1:
				r.Resize(vt.Size{Cols: 10 + n(90), Rows: 1 + n(90)})
			case 2:
				r.Write([]byte([]string{"\x1b[3J", "\x1b[2J", "\x1b[?1049h", "\x1b[?1049l", "\x1b]7501;state=done\a", "\x1b]2;ti"}[n(6)]))
			case 3:
				r.options.Scrollback = n(400)
				r.SetScrollback(r.options.Scrollback, r.options.ScrollbackBytes)
			case 4:
				r.Compact()
			case 5:
				r.save()
				r.Emulator, r.file = r.requireLoads(), New(r.path)
			case 6:
				r.print(n(400))
			default:
				r.print(n(20))
			}
			r.save()
			r.requireLoads()
			_, total := r.files()
			require.Less(t, total, 2*r.options.ScrollbackBytes+maxAppendedBytes)
		}
	}
}

func TestWritesFollowTheOutput(t *testing.T) {
	t.Parallel()
	for _, scrollback := range []int{2000, 50000} {
		r := newRig(t, scrollback)
		r.print(scrollback + 700)
		history := r.save()
		assert.Zero(t, r.save(), "nothing has changed")

		written := 0
		for range 60 {
			r.print(1)
			written += r.save()
		}
		assert.Less(t, written, 60*400, "a line at a time")

		r.Write([]byte("\x1b[?1049h"))
		r.print(50)
		r.save()
		r.Write([]byte("\x1b[20;3Hchanged"))
		assert.Less(t, r.save(), 200, "a word on a full screen")
		r.Write([]byte("\x1b[?1049l"))

		const livePart = 80 << 10
		r.Resize(vt.Size{Cols: 31, Rows: 20})
		assert.Less(t, r.save(), 2*livePart, "a resize")

		var err error
		handed, _ := r.Snapshot().EncodeApart()
		r.Emulator, err = vt.Restore(r.options, handed)
		require.NoError(t, err)
		r.file = New(r.path)
		assert.Less(t, r.save(), livePart, "an upgrade")

		r.print(2 * scrollback)
		assert.Less(t, r.save(), history*5/4+livePart, "a flood")
		r.requireLoads()
	}
}

func TestFilesStayBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3000)
	r.print(3000)
	history := r.save()
	for range 40 {
		r.print(1000)
		r.save()
		_, total := r.files()
		require.Less(t, total, 2*history+maxAppendedBytes)
	}
	r.Write([]byte("\x1b[?1049h"))
	for range 2 * maxAppendedBytes / 2000 {
		r.print(50)
		r.save()
		require.Less(t, len(r.read()), maxAppendedBytes+80<<10)
	}
	r.requireLoads()
}

func TestWhatWasErasedLeavesTheDisk(t *testing.T) {
	t.Parallel()
	const secret = "pW7-kq2Zx"
	for name, c := range map[string]struct {
		before string
		erase  func(*rig)
	}{
		"clear":                {"", func(r *rig) { r.Write([]byte("\x1b[H\x1b[2J\x1b[3J")) }},
		"the alternate screen": {"\x1b[?1049h", func(r *rig) { r.Write([]byte("\x1b[?1049l")) }},
		"a lower limit":        {"", func(r *rig) { r.print(60); r.SetScrollback(1, 0) }},
		"removing":             {"", func(r *rig) { require.NoError(t, Remove(r.path)); r.Emulator = vt.New(r.options) }},
	} {
		for _, lines := range []int{0, 3000} {
			r := newRig(t, 5000)
			holds := func() (found bool) {
				r.save()
				for path := range r.seen {
					data, err := os.ReadFile(path)
					require.NoError(t, err)
					found = found || bytes.Contains(data, []byte(secret))
				}
				return found
			}
			r.save()
			r.Write([]byte(c.before + secret + "\r\n"))
			require.True(t, holds(), name)
			r.print(lines)
			r.save()
			c.erase(r)
			assert.False(t, holds(), name)
			r.requireLoads()
		}
	}
}

func TestATornWriteLosesOnlyItsOwnPiece(t *testing.T) {
	t.Parallel()
	r := newRig(t, 100)
	r.Resize(vt.Size{Cols: 50, Rows: 3})
	var states []string
	var ends []int
	for range 3 {
		r.print(2)
		r.save()
		states, ends = append(states, state(r)), append(ends, len(r.read()))
	}
	whole := r.read()
	for size := range whole {
		// A power cut may also leave a file of the new length, with zeros at its end.
		for _, zeros := range []int{0, len(whole) - size} {
			torn := append(bytes.Clone(whole[:size]), make([]byte, zeros)...)
			if bytes.HasPrefix(torn, whole[:size+1]) {
				continue
			}
			require.NoError(t, os.WriteFile(r.path, torn, 0o600))
			loaded, err := Load(r.path, r.options)
			if size < ends[0] {
				require.ErrorIs(t, err, vt.ErrDamaged, size)
				continue
			}
			last := min(size/ends[1], 1)
			require.Equal(t, states[last], state(loaded), size)
			if len(torn) != ends[last] {
				require.ErrorIs(t, err, store.ErrDamaged, size)
				require.FileExists(t, r.path+store.DamagedSuffix)
			}
		}
	}
	r.file = New(r.path)
	r.save()
	r.requireLoads()
}

func TestADamagedPackLosesOnlyItsOwnLines(t *testing.T) {
	t.Parallel()
	r := newRig(t, 10000)
	r.print(3000)
	r.save()
	packs, err := filepath.Glob(string(folderOf(r.path)) + "/*")
	require.NoError(t, err)
	require.Len(t, packs, 1)
	r.print(3000)
	r.save()
	require.NoError(t, os.Truncate(packs[0], 100))

	loaded, err := Load(r.path, r.options)
	require.ErrorIs(t, err, store.ErrDamaged)
	require.ErrorContains(t, err, packs[0])
	_, kept, _ := strings.Cut(state(loaded), "\n")
	assert.True(t, strings.HasSuffix(state(r), kept))
	assert.Greater(t, strings.Count(kept, "\n"), 3000)

	r.file = New(r.path)
	r.save()
	r.requireLoads()
	assert.NoFileExists(t, packs[0], "a server that was handed the screen has mended it")
}

func TestAFailedWriteLeavesTheEarlierScreenAndNoLitter(t *testing.T) {
	t.Parallel()
	r := newRig(t, 10000)
	r.save()
	before, folder := state(r), string(folderOf(r.path))
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	r.print(3000)
	require.ErrorContains(t, r.file.Write(r.Snapshot()), folder)
	loaded, err := Load(r.path, r.options)
	require.NoError(t, err)
	assert.Equal(t, before, state(loaded))

	require.NoError(t, os.Remove(folder))
	require.NoError(t, store.WriteFileFast(folder+"/left by a killed server", nil))
	r.save()
	r.requireLoads()
	assert.Len(t, r.seen, 2)

	require.NoError(t, os.RemoveAll(filepath.Dir(r.path)))
	r.save()
	r.requireLoads()
	require.NoError(t, Remove(r.path))
	left, err := os.ReadDir(filepath.Dir(r.path))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTheFirstVersionIsMigrated(t *testing.T) {
	t.Parallel()
	r := newRig(t, vt.DefaultScrollback)
	old, err := os.ReadFile("../../e2e/testdata/state-1/terminals/t1.screen")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(r.path, old, 0o600))
	r.Emulator, err = Load(r.path, r.options)
	require.NoError(t, err)
	assert.Equal(t, 3000, strings.Count(state(r), "\nline-"))
	assert.Equal(t, old, r.read())

	r.save()
	assert.True(t, bytes.HasPrefix(r.read(), []byte("berth screen\n\x02")))
	r.requireLoads()
}

func TestALaterVersionIsLeftUntouched(t *testing.T) {
	t.Parallel()
	r := newRig(t, 10000)
	r.print(3000)
	r.save()
	later := r.read()
	later[len(vt.SaveMagic)]++
	require.NoError(t, os.WriteFile(r.path, later, 0o600))
	_, err := Load(r.path, r.options)
	require.ErrorIs(t, err, vt.ErrNewer)

	r.Emulator, r.file = vt.New(r.options), New(r.path)
	assert.Zero(t, r.save())
	assert.Equal(t, later, r.read())
	assert.Len(t, r.seen, 2)
}
