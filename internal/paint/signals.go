package paint

import (
	"encoding/base64"
	"fmt"
	"strings"

	"berth/internal/plain"
)

const (
	// maxNotifications bounds those that wait for a terminal that is not reading.
	maxNotifications = 16
	// maxLabel bounds a title or a notification, in characters.
	maxLabel = 256
)

// signals is what waits to be written beside the cells. It stays small however long it waits.
type signals struct {
	bell          bool
	clipboard     string
	notifications []string
	notified      int
}

// Bell rings the outer terminal's bell.
func (p *Painter) Bell() {
	p.change(func() { p.signals.bell = true })
}

// Copy puts text on the outer terminal's clipboard.
func (p *Painter) Copy(text string) {
	sequence := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a"
	p.change(func() { p.signals.clipboard = p.screen.features.unlessConsole(sequence) })
}

// Notify has the outer terminal show a desktop notification.
func (p *Painter) Notify(title, body string) {
	p.change(func() {
		s := &p.signals
		if len(s.notifications) == maxNotifications {
			s.notifications = s.notifications[1:]
		}
		s.notified++
		s.notifications = append(s.notifications, p.screen.features.notification(s.notified, label(title), label(body)))
	})
}

// notification uses the one of three dialects that the terminal is most likely to know.
func (f Features) notification(id int, title, body string) string {
	switch {
	case f.Console:
		return "\a"
	case strings.Contains(f.Name, "kitty"):
		return fmt.Sprintf("\x1b]99;i=berth%d:d=0;%s\x1b\\\x1b]99;i=berth%[1]d:p=body;%[3]s\x1b\\", id, title, body)
	case containsAny(f.Name, "foot", "rxvt", "vte", "wezterm", "ghostty", "konsole", "contour"):
		return "\x1b]777;notify;" + strings.ReplaceAll(title, ";", ",") + ";" + body + "\a"
	}
	if title != "" && body != "" {
		title += ": "
	}
	text := title + body
	// After OSC 9, a number and a semicolon are a command to some terminals.
	if rest := strings.TrimLeft(text, "0123456789"); rest == "" || rest[0] == ';' {
		text = " " + text
	}
	return "\x1b]9;" + text + "\a"
}

func (s *signals) drain(out []byte) []byte {
	if s.bell {
		out = append(out, '\a')
	}
	out = append(out, s.clipboard...)
	for _, n := range s.notifications {
		out = append(out, n...)
	}
	*s = signals{notified: s.notified}
	return out
}

// label makes text safe to put inside a sequence.
func label(text string) string { return fmt.Sprintf("%.*s", maxLabel, plain.Spaced(text)) }
