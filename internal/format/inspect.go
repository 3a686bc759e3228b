package format

import (
	"strings"
	"time"
)

// Names lists the names that the format looks up, so that a misspelt one can be reported.
func (f Format) Names() []string {
	var names []string
	f.walk(func(p part) {
		if name, is := p.(variable); is {
			names = append(names, string(name))
		}
	})
	return names
}

// Styles lists what stands inside each #[...] that holds no value.
func (f Format) Styles() []string {
	var styles []string
	f.walk(func(p part) {
		if s, is := p.(style); is && len(s.inside.parts) == 1 {
			if text, is := s.inside.parts[0].(literal); is {
				styles = append(styles, string(text))
			}
		}
	})
	return styles
}

// ClockStep is how often the format's % codes change: a second, a minute, or 0 if it has none.
func (f Format) ClockStep() time.Duration {
	var step time.Duration
	f.walk(func(p part) {
		text, is := p.(literal)
		if !is || step == time.Second {
			return
		}
		at := func(offset time.Duration) string {
			return Format{[]part{text}}.Expand(Scope{Now: time.Unix(0, 0).Add(offset)}).String()
		}
		switch {
		case !strings.Contains(string(text), "%"):
		case at(0) != at(time.Second):
			step = time.Second
		case at(0) != at(4000*time.Hour+time.Minute) || at(0) != at(9012*time.Hour):
			step = time.Minute
		}
	})
	return step
}

// walk visits each part, at any depth.
func (f Format) walk(visit func(part)) {
	for _, p := range f.parts {
		visit(p)
		var inner []Format
		switch p := p.(type) {
		case style:
			inner = append(inner, p.inside)
		case command:
			p.line.walk(func(p part) {
				if _, is := p.(literal); !is { // a % in a shell line is the shell's
					visit(p)
				}
			})
		case conditional:
			for _, b := range p.branches {
				inner = append(inner, b.when, b.then)
			}
			inner = append(inner, p.otherwise)
		case operation:
			inner = append(append(inner, p.args...), p.operands...)
		case modified:
			inner = append(inner, Format{[]part{p.value}})
			for _, filter := range p.filters {
				inner = append(inner, filter.args...)
			}
		}
		for _, next := range inner {
			next.walk(visit)
		}
	}
}
