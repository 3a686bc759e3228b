package vt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Status is what a program says that it, or a part of it, is doing. The zero Status is no report.
// Its text is valid UTF-8, without control characters or changes of direction.
type Status struct {
	// ID names the part, as in "deploy/europe". It is empty for the program itself.
	ID    string
	State State
	// Kind is set only in the state Blocked.
	Kind BlockedKind
	// Progress is a percentage. Only Working and Blocked may have one.
	Progress    int
	HasProgress bool
	// App is the program's name, and Title the part's label.
	App, Title, Message string
}

// State is how a program's work stands. A greater state has more claim on a person.
type State uint8

// The states.
const (
	NoState State = iota
	Idle
	Working
	Done
	Failed
	Blocked
)

// BlockedKind is what a blocked program needs from a person.
type BlockedKind uint8

// The kinds.
const (
	NoKind BlockedKind = iota
	Permission
	Question
	Auth
)

var (
	stateNames = []string{NoState: "", Idle: "idle", Working: "working", Done: "done", Failed: "error", Blocked: "blocked"}
	kindNames  = []string{NoKind: "", Permission: "permission", Question: "question", Auth: "auth"}
)

func (s State) String() string       { return stateNames[s] }
func (k BlockedKind) String() string { return kindNames[k] }

// MarshalText returns the protocol's word for the state.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// MarshalText returns the protocol's word for the kind.
func (k BlockedKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *State) UnmarshalText(text []byte) error { return lookUp(s, "state", stateNames, text) }

// UnmarshalText reads what MarshalText wrote.
func (k *BlockedKind) UnmarshalText(text []byte) error { return lookUp(k, "kind", kindNames, text) }

func lookUp[T ~uint8](value *T, noun string, names []string, text []byte) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("no %s is named %q: there are %s", noun, text, strings.Join(names[1:], ", "))
	}
	*value = T(i)
	return nil
}

// Valid returns s without what its state cannot have, and with its text made safe and cut to size.
func (s Status) Valid() Status {
	if s.State != Blocked {
		s.Kind = NoKind
	}
	if !s.HasProgress || s.State != Working && s.State != Blocked || s.Progress < 0 || s.Progress > 100 {
		s.Progress, s.HasProgress = 0, false
	}
	s.ID, s.App = oneLine(s.ID, maxStatusID), oneLine(s.App, maxStatusName)
	s.Title, s.Message = oneLine(s.Title, maxStatusTitle), oneLine(s.Message, maxStatusMessage)
	return s
}

// oneLine is printable for text that is shown among berth's own, whose direction it must not change.
func oneLine(text string, limit int) string {
	return printable(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		case unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, text), limit)
}

// statuses holds what the programs in one terminal have reported.
type statuses struct {
	// records has at most one for each ID, the one updated longest ago first.
	records []Status
	// bar is from OSC 9;4. It says less than a record, and counts only while there is none.
	bar Status
}

func (s *statuses) report(status Status) {
	if status.State == NoState {
		s.records = slices.DeleteFunc(s.records, func(r Status) bool { return r.ID == status.ID || isPartOf(r.ID, status.ID) })
		return
	}
	s.records = slices.DeleteFunc(s.records, func(r Status) bool { return r.ID == status.ID })
	s.records = pushBounded(s.records, status, maxStatusRecords)
}

func isPartOf(id, whole string) bool {
	rest, ok := strings.CutPrefix(id, whole)
	return ok && rest != "" && (whole == "" || rest[0] == '/')
}

func (s *statuses) end(states ...State) {
	s.records = slices.DeleteFunc(s.records, func(r Status) bool { return slices.Contains(states, r.State) })
	if slices.Contains(states, s.bar.State) {
		s.bar = Status{}
	}
}

// urgency ranks the records of one terminal. There Working is above Done, since a program is not
// done while any part of it works.
var urgency = [...]int{Idle: 1, Done: 2, Working: 3, Failed: 4, Blocked: 5}

// mostUrgent prefers, of equals, the program's own record, and then the latest.
func (s *statuses) mostUrgent() Status {
	if len(s.records) == 0 {
		return s.bar
	}
	var best Status
	for _, r := range s.records {
		if urgency[r.State] > urgency[best.State] || r.State == best.State && best.ID != "" {
			best = r
		}
	}
	if best.App == "" {
		best.App = s.inheritedApp(best.ID)
	}
	return best
}

// inheritedApp returns the App of the nearest record above id that has one.
func (s *statuses) inheritedApp(id string) string {
	var nearest Status
	for _, r := range s.records {
		if r.App != "" && isPartOf(id, r.ID) && len(r.ID) >= len(nearest.ID) {
			nearest = r
		}
	}
	return nearest.App
}

func (e *native) Status() Status { return e.statuses.mostUrgent() }

func (e *native) ReportStatus(status Status) {
	e.changeStatus(func(s *statuses) {
		if s.report(status.Valid()); status.State == NoState && status.ID == "" {
			s.bar = Status{}
		}
	})
}

func (e *native) EndFinishedStatus() { e.changeStatus(func(s *statuses) { s.end(Done, Failed) }) }

func (e *native) EndRunningStatus() {
	e.changeStatus(func(s *statuses) { s.end(Idle, Working, Blocked) })
}

func (e *native) changeStatus(change func(*statuses)) {
	before := e.Status()
	change(&e.statuses)
	if after := e.Status(); after != before {
		e.notify(Event{Kind: StatusChanged, Status: after})
	}
}
