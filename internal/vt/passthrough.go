package vt

import (
	"bytes"
	"slices"
)

// passthroughStart begins tmux's wrapper, in which a program that believes itself to be in tmux
// sends what is meant for the terminal outside. Each ESC within it is doubled. berth is that
// terminal, so what the wrapper holds goes to a parser of its own, as it comes.
const passthroughStart = "\x1bPtmux;"

// startsPassthrough takes the next byte of a string if that may be the start of a wrapper.
func (p *parser) startsPassthrough(b byte) bool {
	n := len(p.held)
	if n >= len(passthroughStart) || b != passthroughStart[n] || string(p.held) != passthroughStart[:n] || p.depth == maxPassthroughDepth {
		return false
	}
	if p.held = append(p.held, b); len(p.held) == len(passthroughStart) {
		if p.state = inPassthrough; p.inner == nil {
			p.inner = &parser{depth: p.depth + 1}
		}
	}
	return true
}

func (p *parser) resumePassthrough(to performer, data []byte) int {
	n := 0
	for n < len(data) && data[n] != esc && data[n] != can && data[n] != sub {
		n++
	}
	switch {
	case n > 0:
		p.inner.write(to, data[:n])
		return n
	case data[0] == esc:
		p.state = inPassthroughEscape
	default:
		p.reset()
	}
	return 1
}

func (p *parser) resumePassthroughEscape(to performer, data []byte) int {
	switch data[0] {
	case esc:
		p.state = inPassthrough
		p.inner.write(to, data[:1])
	case '\\':
		p.state = ground
	default: // the wrapper was cut short
		p.reset()
		p.begin(inEscape, esc)
		return 0
	}
	return 1
}

// unfinishedPassthrough returns the start of a wrapper that holds what is unfinished within one.
func (p *parser) unfinishedPassthrough() []byte {
	return slices.Concat([]byte(passthroughStart), bytes.ReplaceAll(p.inner.unfinished(), []byte{esc}, []byte{esc, esc}))
}
