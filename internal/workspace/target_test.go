package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/terminals"
)

func TestTargets(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".git", "a/.git", "a/sub", "b/berth.toml", "loose"} {
		require.NoError(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	w := newBare(t)
	var panes []*pane
	for i, key := range []terminals.Key{
		{Dir: "a"}, {Dir: "a/sub", Name: "db"}, {Dir: "b", Name: "db"}, {Dir: "a", Name: "api"},
		{Dir: "b", Name: "main:1"}, {Dir: "b", Name: "w1"}, {Dir: "b", Name: "s3"}, {Dir: "", Name: "db"}, {}, {},
	} {
		p := barePane(terminals.ID(i + 1))
		key.Dir = filepath.Join(home, key.Dir)
		p.info.Key, p.info.Title, panes = key, "shell", append(panes, p)
	}
	one := func(id uint64) layout.Saved { return layout.Saved{Terminal: id} }
	w.restore(Snapshot{
		Sessions: []SavedSession{{ID: 1, Name: "main"}, {ID: 2, Name: "api"}}, Focus: 10,
		Tabs: []SavedTab{
			{ID: 1, Name: "editor", Focus: 2, Layout: layout.Saved{Columns: []layout.Saved{one(1), one(2)}}},
			{ID: 2, Name: "v1.2", Layout: one(3)},
			{ID: 3, Name: "v1", Layout: layout.Saved{Rows: []layout.Saved{one(4), one(5)}}},
			{ID: 4, Session: 2, Name: "2", Layout: one(9)},
			{ID: 5, Session: 2, Layout: one(10)},
		},
	}, panes, nil)

	for _, c := range []struct{ from, word, want string }{
		{"a", "t3", "terminal t3"},
		{"a", "w1", "tab t2"},
		{"a", "s2", "session t10"},
		{"a", "s3", "terminal t7"},
		{"a", "db", "terminal t2"},
		{"b", "db", "terminal t3"},
		{"loose", "db", "db could be any of t2, t3, t8"},
		{"a/sub", "api", "terminal t4"},
		{"b", "api", "session t10"},
		{"a", "main:1", "terminal t5"},
		{"a", "main:2", "tab t3"},
		{"a", "s2:1", "tab t9"},
		{"a", "api:2", "tab t10"},
		{"a", "api:shell", "tab t10"},
		{"a", "main:shell", "main:shell could be any of w6, w7, w8"},
		{"a", "main:editor", "tab t2"},
		{"a", "main:editor.1", "terminal t1"},
		{"a", "main:3.2", "terminal t5"},
		{"a", "main:v1.2", "tab t3"},
		{"a", "main:v1.2.1", "terminal t3"},
		{"a", "main:v1.1", "terminal t4"},
	} {
		target, err := w.Resolve(c.word, Caller{Dir: filepath.Join(home, c.from), Home: home})
		got := target.Level.String() + " " + target.Terminal.String()
		if fault.Is(err, fault.Ambiguous) {
			got = err.Error()
		}
		assert.Equal(t, c.want, got, "%s from %s", c.word, c.from)
	}
	for _, word := range []string{"", "t99", "w99", "s9", "editor", "main:", "main:0", "main:99", "main:+1", "main:editor.0", "main:editor.3", "main:.1", ":1"} {
		_, err := w.Resolve(word, Caller{Dir: home, Home: home})
		assert.True(t, fault.Is(err, fault.NoTerminal), "%q: %v", word, err)
	}
}
