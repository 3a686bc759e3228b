// Package transcript owns a terminal's recent output, for those who wait for a text in it.
package transcript

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"

	"berth/internal/plain"
	"berth/internal/record"
	"berth/terminals/internal/locked"
)

const (
	// maxRecent is how much output a section keeps, and maxSearched how much while someone is searching it.
	maxRecent   = 128 << 10
	maxSearched = 16 << 20
	// matchWindow is how far back a match may start when new text arrives.
	matchWindow = 16 << 10
)

// Transcript is safe for concurrent use. It keeps nothing before the first run, send or search.
type Transcript struct{ current locked.Value[*section] }

// Beginning says how a section begins.
type Beginning struct {
	// Record is that of the run that began it, and has what no longer fits here.
	Record *record.Output
	// Echoes are the lines that were sent, each of which is no match the first time it shows.
	Echoes [][]byte
	// Muted leaves out a shell's echo of a command, until Unmute.
	Muted bool
}

// A section is the output since one run or send began. It is kept as it came, and made plain text
// only for someone who searches it.
type section struct {
	Beginning
	// recent is the end of the output; dropped counts the bytes before it.
	recent             []byte
	dropped, searchers int
}

func (t *Transcript) Begin(b Beginning) { t.current.Set(&section{Beginning: b}) }
func (t *Transcript) Add(output []byte) { t.change(func(h *section) { h.add(output) }) }
func (t *Transcript) Unmute()           { t.change(func(h *section) { h.Muted = false }) }

func (t *Transcript) change(change func(*section)) {
	t.current.Change(func(current **section) {
		if *current != nil {
			change(*current)
		}
	})
}

func (h *section) add(output []byte) {
	if h.Muted {
		return
	}
	keep := maxRecent
	if h.searchers > 0 {
		keep = maxSearched
	}
	if extra := len(h.recent) - keep/2; len(h.recent)+len(output) > keep && extra > 0 {
		h.recent, h.dropped = h.recent[:copy(h.recent, h.recent[extra:])], h.dropped+extra
	}
	h.recent = append(h.recent, output...)
}

// Wait returns the first match from the current section on, or io.EOF once the terminal has closed.
// If there is no section yet, the screen's text begins one.
func (t *Transcript) Wait(ctx context.Context, pattern *regexp.Regexp, screen func() []byte, closed <-chan struct{}) ([]byte, error) {
	var s search
	defer t.change(func(*section) { s.turnTo(nil) })
	for last := false; ; {
		var output []byte
		var fromRecord, behind bool
		changed := t.current.Try(func(current **section) bool {
			if *current == nil {
				*current = &section{recent: bytes.TrimRight(screen(), "\n")}
			}
			h := *current
			if s.in != nil && s.read < s.in.dropped+len(s.in.recent) {
				h = s.in // first, even if the next run has replaced it
			}
			fromRecord, behind = s.turnTo(h) && h.Record != nil && h.dropped > 0, h != *current
			output, s.read = bytes.Clone(h.recent[max(s.read-h.dropped, 0):]), h.dropped+len(h.recent)
			return false
		})
		if fromRecord {
			if text, _, _ := s.in.Record.Excerpt(0, 0); pattern.Match(text) {
				return pattern.Find(text), nil
			}
		}
		switch found := pattern.Find(s.add(output)); {
		case found != nil:
			return found, nil
		case behind:
			continue
		case last:
			return nil, io.EOF
		}
		select {
		case <-changed:
		case <-closed:
			last = true
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// A search is one reader's way through the sections.
type search struct {
	in     *section
	read   int
	filter plain.Filter
	echoes [][]byte
	// text is the end of the plain text so far, in whole lines.
	text []byte
}

// turnTo starts over if the section is a new one, and reports that. The lock is held.
func (s *search) turnTo(h *section) bool {
	if s.in == h {
		return false
	}
	if s.in != nil {
		if s.in.searchers--; s.in.searchers == 0 {
			extra := max(0, len(s.in.recent)-maxRecent)
			s.in.recent, s.in.dropped = bytes.Clone(s.in.recent[extra:]), s.in.dropped+extra
		}
	}
	*s = search{in: h}
	if h != nil {
		h.searchers++
		s.echoes = slices.Clone(h.Echoes)
	}
	return true
}

// add takes more output, and returns the text to match.
func (s *search) add(output []byte) []byte {
	if extra := len(s.text) - matchWindow; extra > 0 {
		s.text = s.text[extra+bytes.IndexByte(s.text[extra:], '\n')+1:]
	}
	for line := range bytes.Lines(s.filter.Release(s.filter.Append(nil, output))) {
		if len(s.echoes) > 0 {
			if before, after, found := bytes.Cut(line, s.echoes[0]); found {
				line, s.echoes = slices.Concat(before, after), s.echoes[1:]
			}
		}
		s.text = append(s.text, line...)
	}
	unfinished := s.filter.Pending()
	if len(s.echoes) > 0 {
		unfinished = withoutEcho(unfinished, s.echoes[0])
	}
	return slices.Concat(s.text, unfinished)
}

// withoutEcho removes an echo from an unfinished line, or as much of it as has arrived.
func withoutEcho(line, echo []byte) []byte {
	if before, after, found := bytes.Cut(line, echo); found {
		return slices.Concat(before, after)
	}
	for n := min(len(line), len(echo)); n > 0; n-- {
		if bytes.HasSuffix(line, echo[:n]) {
			return line[:len(line)-n]
		}
	}
	return line
}
