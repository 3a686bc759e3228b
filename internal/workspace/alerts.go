package workspace

import (
	"slices"

	"berth/internal/record"
	"berth/internal/vt"
	"berth/terminals"
)

// AlertKind says what an Alert is about.
type AlertKind uint8

// The kinds.
const (
	Notice    AlertKind = iota // Text is a message from berth
	Rang                       // a program rang the bell
	Clipboard                  // a program copied Text
	Notified                   // a program asked for a notification with Title and Text
	RunEnded                   // Run ended while nobody was looking
	RunWaits                   // Run waits for input while nobody is looking
	RunLost                    // Run ended with its terminal, and nobody knows its result
	Reported                   // a program that nobody is looking at reported Status
	Said                       // Text is a message from a script
	Swept                      // the terminal whose id is Text was closed for being idle
)

// Alert is something that a client is told once.
type Alert struct {
	Kind        AlertKind
	Title, Text string
	// Tab is the title of the tab it comes from.
	Tab    string
	Run    *record.Run
	Status vt.Status
}

// maxAlerts bounds what a client that has stalled can pile up.
const maxAlerts = 64

func appendAlert(alerts []Alert, alert Alert) []Alert {
	if alert.Kind == Rang || alert.Kind == Clipboard { // only the last of these matters
		alerts = slices.DeleteFunc(alerts, func(old Alert) bool { return old.Kind == alert.Kind })
	}
	if len(alerts) == maxAlerts {
		alerts = slices.Delete(alerts, 0, 1)
	}
	return append(alerts, alert)
}

// Notice tells every client something or, if none is attached, the next one.
func (w *Workspace) Notice(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.announce(Alert{Kind: Notice, Text: text})
}

// Say is Notice for a passing message of a script's, which is about a pane.
func (w *Workspace) Say(id terminals.ID, text string) error {
	_, err := read(w, id, func(p *pane) (struct{}, error) {
		w.announce(Alert{Kind: Said, Tab: w.label(p.tab), Text: vt.Status{Message: text}.Valid().Message})
		return struct{}{}, nil
	})
	return err
}

// The rest of this file needs mu held.

// announce is broadcast, but keeps the alert for the next client if none is attached.
func (w *Workspace) announce(alert Alert) {
	if len(w.clients) == 0 {
		w.unread = appendAlert(w.unread, alert)
	}
	w.broadcast(alert)
}

func (w *Workspace) broadcast(alert Alert) {
	for _, client := range w.clients {
		client.alert(alert)
	}
}
