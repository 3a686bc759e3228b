package vt

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// programStatus is OSC 7501, the program status protocol, as of its revision 0.4.
func (e *native) programStatus(args, terminator string) {
	if args == "?" {
		// A bare question mark stands for every state and kind of that revision.
		e.reply("\x1b]7501;?%s", terminator)
	} else if status, ok := parseStatus(args); ok && len("\x1b]7501;")+len(args)+len(terminator) <= maxStatusSequence {
		e.ReportStatus(status)
	}
}

// parseStatus skips a pair that it cannot read. It refuses the whole report if that passes a limit,
// or has a bad state, id or text. The state "clear" is NoState.
func parseStatus(args string) (s Status, ok bool) {
	state := ""
	for pair := range strings.SplitSeq(args, ":") {
		key, value, isPair := strings.Cut(pair, "=")
		key, value = strings.Trim(key, " \t"), strings.Trim(value, " \t")
		ok = true
		switch {
		case !isPair:
		case len(key) > maxStatusKey:
			ok = false
		case key == "id":
			// To skip it would turn a report on a part into one on the whole.
			s.ID, ok = strings.Clone(value), isStatusID(value)
		case strings.Trim(value, nameChars+",/=") != "":
		case key == "state":
			state = value
		case key == "kind":
			if s.Kind.UnmarshalText([]byte(value)) != nil {
				s.Kind = NoKind
			}
		case key == "progress":
			percent, err := strconv.ParseUint(value, 10, 8)
			s.Progress, s.HasProgress = int(percent), err == nil
		case key == "app":
			if s.App, ok = "", len(value) <= maxStatusName; isStatusName(value) {
				s.App = strings.Clone(value)
			}
		case key == "title":
			s.Title, ok = decodeStatusText(value, maxStatusTitle)
		case key == "msg":
			s.Message, ok = decodeStatusText(value, maxStatusMessage)
		}
		if !ok {
			return Status{}, false
		}
	}
	ok = state == "clear" || state != "" && s.State.UnmarshalText([]byte(state)) == nil
	return s, ok
}

const nameChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.+-"

func isStatusName(name string) bool {
	return name != "" && len(name) <= maxStatusName && strings.Trim(name, nameChars) == ""
}

func isStatusID(id string) bool {
	for name := range strings.SplitSeq(id, "/") {
		if !isStatusName(name) {
			return false
		}
	}
	return len(id) <= maxStatusID && strings.Count(id, "/") < maxStatusDepth
}

func decodeStatusText(encoded string, limit int) (string, bool) {
	text, ok := decodeBase64(encoded)
	return text, ok && len(encoded) <= base64.StdEncoding.EncodedLen(limit) && len(text) <= limit &&
		utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// progressBar is OSC 9;4, whose arguments are a state and perhaps a percentage.
func (e *native) progressBar(args string) {
	state, rest, _ := strings.Cut(args, ";")
	number, _, _ := strings.Cut(rest, ";")
	bar := Status{State: Working}
	if percent, err := strconv.ParseUint(number, 10, 32); err == nil {
		bar.Progress, bar.HasProgress = int(min(percent, 100)), true
	}
	switch state {
	case "", "0":
		bar = Status{}
	case "1":
		bar.HasProgress = true
	case "2":
		bar = Status{State: Failed}
	case "3": // of unknown length
		bar = Status{State: Working}
	case "4": // paused, or with a warning; neither asks anything of a person
		if !bar.HasProgress {
			bar.Progress, bar.HasProgress = e.statuses.bar.Progress, e.statuses.bar.HasProgress
		}
	default:
		return
	}
	e.changeStatus(func(s *statuses) { s.bar = bar })
}
