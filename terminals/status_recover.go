package terminals

import (
	"time"

	"berth/internal/record"
	"berth/internal/vt"
)

// handedStatus is what an upgrade keeps of a status, beside the reports that are saved with the screen.
type handedStatus struct {
	Run    handedReport `json:"run,omitzero"`
	Signal handedReport `json:"signal,omitzero"`
	Since  time.Time    `json:"since,omitzero"`
}

type handedReport struct {
	State   vt.State       `json:"state"`
	Kind    vt.BlockedKind `json:"kind,omitzero"`
	Message string         `json:"message,omitzero"`
}

func (h handedReport) status() vt.Status {
	return vt.Status{State: h.State, Kind: h.Kind, Message: h.Message}.Valid()
}

func (t *Terminal) handOverStatus() handedStatus {
	s := t.statuses.Get()
	hand := func(status vt.Status) handedReport { return handedReport{status.State, status.Kind, status.Message} }
	return handedStatus{Run: hand(s.sources[FromRun]), Signal: hand(s.sources[FromSignal]), Since: s.current.Since}
}

// recoverStatus follows the loading of a screen. Nothing of it is news, so nothing is announced.
func (t *Terminal) recoverStatus(h handedStatus) {
	t.statuses.Change(func(s *statuses) {
		if t.process.Shell().Started() {
			s.set(FromRun, h.Run.status())
			s.set(FromSignal, h.Signal.status())
		} else {
			t.screen.Use(vt.Emulator.EndRunningStatus)
		}
		if t.takeReports(s); !h.Since.IsZero() && s.current.State != vt.NoState {
			s.current.Since = h.Since
		}
		s.unannounced = nil
	})
}

func (t *Terminal) recoverRunStatus(run record.Run) {
	t.statuses.Change(func(s *statuses) {
		s.set(FromRun, statusOfRun(run))
		s.unannounced = nil
	})
}
