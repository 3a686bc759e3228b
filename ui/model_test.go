package ui

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/config"
	"berth/internal/environ"
	"berth/internal/input"
	"berth/internal/keeper"
	"berth/internal/paint"
	"berth/internal/paint/painttest"
	"berth/internal/store"
	"berth/internal/testenv"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

const (
	patience = time.Minute
	glance   = time.Millisecond
)

// recorder is a Screen that keeps the last scene.
type recorder struct {
	scene paint.Scene
	shown int
}

func (r *recorder) Show(scene paint.Scene) { r.scene, r.shown = scene, r.shown+1 }
func (*recorder) Redraw()                  {}
func (*recorder) Bell()                    {}
func (*recorder) Copy(string)              {}
func (*recorder) Notify(_, _ string)       {}

// rig is a model on real shells. Its commands are never run, so no timer fires.
type rig struct {
	*Model
	screen *recorder
}

func newRig(t testing.TB, tabs int, size vt.Size) rig {
	t.Helper()
	dir := t.TempDir()
	live := config.NewLive(filepath.Join(dir, "config.toml"))
	envs := environ.NewResolver(filepath.Join(dir, "pins.json"), nil)
	manager, err := terminals.NewManager(terminals.Options{
		Dir: dir, Socket: filepath.Join(dir, "socket"), Starter: keeper.Direct{}, Envs: envs,
		Settings: func() terminals.Settings { return terminals.Settings{Scrollback: 100} },
	})
	require.NoError(t, err)
	manager.Resume()
	tabIDs, err := store.OpenCounter(filepath.Join(dir, "tab-ids.json"))
	require.NoError(t, err)
	sessionIDs, err := store.OpenCounter(filepath.Join(dir, "session-ids.json"))
	require.NoError(t, err)
	r := rig{screen: &recorder{}}
	r.Model = New(Options{
		Workspace: workspace.New(manager, workspace.Options{SessionIDs: sessionIDs, TabIDs: tabIDs}), Manager: manager, Config: live, Envs: envs, Screen: r.screen, Size: size, Dir: dir,
		Vars: []string{"HOME=" + dir, "TMPDIR=" + dir, "SHELL=" + testenv.Need(t, "sh"), "EDITOR=true", "TERM=xterm-256color", "PATH=" + os.Getenv("PATH")},
	})
	t.Cleanup(func() {
		r.Close()
		manager.Shutdown(false)
		live.Close()
	})
	for range tabs {
		r.press("ctrl+b", "c")
	}
	r.awaitPrompts(t)
	return r
}

func (r rig) awaitPrompts(t testing.TB) {
	for _, terminal := range r.opts.Manager.List() {
		require.Eventually(t, func() bool { return terminal.Info().State == terminals.Idle }, patience, glance)
	}
}

func keyNamed(name string) input.Key {
	key, ok := input.Named(name)
	if !ok {
		panic(name)
	}
	return key
}

func (r rig) press(names ...string) {
	for _, name := range names {
		r.Update(keyNamed(name))
	}
}

func (r rig) text() string {
	var out strings.Builder
	for _, row := range painttest.Cells(r.screen.scene, r.size) {
		for _, cell := range row {
			if out.WriteString(cell.Text); cell.Text == "" && cell.Span != vt.Tail {
				out.WriteByte(' ')
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func TestATypedKeyDrawsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, vt.Size{Cols: 80, Rows: 24})
	require.Eventually(t, func() bool {
		r.Update(wokenMsg{})
		before := r.screen.shown
		return r.Forward(keyNamed("x")) && r.screen.shown == before
	}, patience, glance)

	assert.False(t, r.Forward(keyNamed("ctrl+b")))
	for _, keys := range [][]string{{"ctrl+b"}, {"["}, {"q", "ctrl+b", ":"}} {
		r.press(keys...)
		assert.False(t, r.Forward(keyNamed("x")), "after %v", keys)
	}
}

func TestNoticesWaitForTheNextClient(t *testing.T) {
	t.Parallel()
	first := newRig(t, 1, vt.Size{Cols: 80, Rows: 24})
	first.Close()
	first.opts.Workspace.Notice("t4 could not be restored")
	second := rig{New(first.opts), first.screen}
	defer second.Close()
	second.Init()
	assert.Contains(t, second.text(), "t4 could not be restored")
	second.press("x")
	assert.NotContains(t, second.text(), "t4 could not be restored")
	second.press("ctrl+b", "~")
	assert.Contains(t, second.text(), "t4 could not be restored")
}

func TestEveryActionAtEverySmallSize(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, vt.Size{Cols: 80, Rows: 24})
	r.press("ctrl+b", "%")
	ticket, err := r.opts.Manager.Submit(terminals.Request{Spec: r.caller(nil).Spec(environ.Env{}, r.opts.Dir), Line: "echo 日本語; false"})
	require.NoError(t, err)
	<-ticket.Run.Done()
	r.press("ctrl+b", "2")
	r.press("ctrl+b", "b")
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"down", "up", "pgdown", "pgup", "tab", "/", "日", "backspace", "g", "left"}
	for _, cols := range []int{1, 2, 3, 4, 5, 6, 7, 9, 13, 30, 64} {
		for _, rows := range []int{1, 2, 3, 4, 5, 11, 16} {
			r.Update(tea.WindowSizeMsg{Width: cols, Height: rows})
			for _, action := range keymap.Actions() {
				switch action {
				case keymap.NewTab, keymap.SplitRight, keymap.SplitDown, keymap.ClosePane, keymap.CloseTab, keymap.EditScrollback, keymap.BreakOut:
					continue
				default:
				}
				r.setMode(r.invoke(keymap.Binding{Action: action}))
				r.Update(wokenMsg{})
				for i := 0; i < 4 && !r.typing(); i++ {
					r.press(keys[random.IntN(len(keys))])
					r.Update(input.Mouse{Mouse: uv.Mouse{X: random.IntN(cols), Y: random.IntN(rows), Button: uv.MouseWheelDown}})
				}
				if action == keymap.Runs {
					r.press("enter")
				}
				r.notice("a notice")
				r.Update(wokenMsg{})
				require.Equal(t, rows, strings.Count(r.text(), "\n"))
				for _, layer := range r.screen.scene.Layers {
					require.True(t, layer.W == 0 || layer.X+layer.W <= cols && layer.Y+layer.H <= rows, "%s at %dx%d: %v", action, cols, rows, layer.Rect)
				}
				r.setMode(nil)
				clear(r.copying.panes)
			}
			r.press("ctrl+b", "B", "G", "h", ">", "space", "pgup", "a", "<", "esc")
			r.press("ctrl+b")
			r.Update(pausedMsg{r.mode.(*prefixMode)})
			r.press("esc")
		}
	}
}

func TestOnlyAQuestionThatTakesAnEmptyAnswerOffersOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, vt.Size{Cols: 80, Rows: 24})
	for action, automatic := range map[string]bool{
		"rename-tab": true, "rename-pane": true, "send-keys": false, "notify": false, "rename-session": false, "layout": false,
	} {
		r.setMode(r.invoke(keymap.Binding{Do: action}))
		r.press("ctrl+u")
		assert.Equal(t, automatic, strings.Contains(r.text(), "automatic"), action)
		r.press("enter")
		assert.Nil(t, r.mode, action)
		assert.Empty(t, r.messages.log, action)
	}
	r.setMode(r.invoke(keymap.Binding{Do: "notify"}))
	r.Update(input.Paste{Text: `it's "so"`, First: true, Last: true})
	r.press("enter")
	assert.Contains(t, r.text(), `it's "so"`)
}
