package tmux

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"berth/internal/daemon"
	"berth/internal/plain"
	"berth/internal/store"
)

const (
	refusalsFile = "tmux-refused.json"
	keptRefusals = 20
	// maxRefusalText cuts the word of a command that may be anything, even a secret pasted by mistake.
	maxRefusalText = 120
)

// A Refusal is something that a program asked for, and that is not built.
type Refusal struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// refusalsPath is beside the servers' folders: a tool's own server is gone by the time that a person asks.
func refusalsPath(paths daemon.Paths) string {
	return filepath.Join(filepath.Dir(paths.State), refusalsFile)
}

// Refusals returns the latest, each once, the oldest first.
func Refusals(paths daemon.Paths) []Refusal {
	refusals, _ := store.Load[[]Refusal](refusalsPath(paths), formatVersion) // without the file there are none
	return refusals
}

// NoteRefusal adds to the Refusals.
func NoteRefusal(paths daemon.Paths, text string) {
	text = plain.Printable(text[:min(len(text), maxRefusalText)])
	refusals := slices.DeleteFunc(Refusals(paths), func(r Refusal) bool { return r.Text == text })
	refusals = append(refusals[max(len(refusals)-keptRefusals+1, 0):], Refusal{time.Now(), text})
	_ = os.MkdirAll(filepath.Dir(refusalsPath(paths)), 0o700)
	_ = store.SaveFast(refusalsPath(paths), formatVersion, refusals) // the caller has been told anyway
}

func (l *Layer) logRefusal(text string) {
	l.Log.Warn("a tmux command was refused", "cause", text[:min(len(text), maxRefusalText)])
	NoteRefusal(l.Paths, text)
}
