package workspace

import "slices"

// The copies that are kept. The newest stays whatever its size.
const (
	maxCopies      = 50
	maxCopiedBytes = 16 << 20
)

// Copies returns the texts that were copied in any client, the newest first.
func (w *Workspace) Copies() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.copies)
}

// Buffer returns the text copied last.
func (w *Workspace) Buffer() string { return append(w.Copies(), "")[0] }

// SetBuffer keeps copied text for pasting.
func (w *Workspace) SetBuffer(text string) {
	if text == "" {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	kept, size := []string{text}, len(text)
	for _, earlier := range w.copies {
		if earlier != text && len(kept) < maxCopies && size+len(earlier) <= maxCopiedBytes {
			kept, size = append(kept, earlier), size+len(earlier)
		}
	}
	w.copies = kept
}

// ForgetCopy takes a text out of the copies.
func (w *Workspace) ForgetCopy(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.copies = without(w.copies, text)
}

// SetClipboard gives text to the clipboard of the client used last, as a program's OSC 52 would.
func (w *Workspace) SetClipboard(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.setClipboard(text)
}

// setClipboard needs mu held.
func (w *Workspace) setClipboard(text string) {
	if c := w.latest(anyClient); c != nil {
		c.alert(Alert{Kind: Clipboard, Text: text})
	}
}
