package vt

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxPrefilterStates bounds a prefilter at about a megabyte. Past it, lines are let through unexamined.
const maxPrefilterStates = 1000

// prefilter tells which lines cannot match an expression, ten times as fast as package regexp does. It
// is a deterministic automaton, built as far as the text leads. It takes every anchor to hold, so
// a line that it lets through may still not match.
type prefilter struct {
	prog   *syntax.Prog
	states map[string]*prefilterState
	start  *prefilterState
}

type prefilterState struct {
	// passes is set if a match may end here.
	passes bool
	// waiting holds the instructions that wait for a character.
	waiting []uint32
	ascii   [utf8.RuneSelf]*prefilterState
	other   map[rune]*prefilterState
}

func newPrefilter(prog *syntax.Prog) *prefilter {
	s := &prefilter{prog: prog, states: map[string]*prefilterState{}}
	s.start = s.state(nil)
	return s
}

func (s *prefilter) passes(line []byte) bool {
	state := s.start
	for i := 0; i < len(line) && !state.passes; {
		if b := line[i]; b < utf8.RuneSelf {
			if state.ascii[b] == nil {
				state.ascii[b] = s.step(state, rune(b))
			}
			state, i = state.ascii[b], i+1
			continue
		}
		char, size := utf8.DecodeRune(line[i:])
		next := state.other[char]
		if next == nil {
			next = s.step(state, char)
			state.other[char] = next
		}
		state, i = next, i+size
	}
	return state.passes
}

func (s *prefilter) step(from *prefilterState, char rune) *prefilterState {
	var next []uint32
	for _, pc := range from.waiting {
		if inst := &s.prog.Inst[pc]; inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL || inst.MatchRune(char) {
			next = append(next, inst.Out)
		}
	}
	return s.state(next)
}

// state returns the state that is at some instructions, and at the first: a match starts anywhere.
func (s *prefilter) state(pcs []uint32) *prefilterState {
	var waiting []uint32
	passes := len(s.states) >= maxPrefilterStates
	seen := make([]bool, len(s.prog.Inst))
	for pcs = append(pcs, uint32(s.prog.Start)); len(pcs) > 0 && !passes; pcs = pcs[1:] {
		pc := pcs[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &s.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			passes = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pcs = append(pcs, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			pcs = append(pcs, inst.Out)
		case syntax.InstFail:
		default:
			waiting = append(waiting, pc)
		}
	}
	key := []byte("passes") // of a length that no list of instructions has
	if !passes {
		slices.Sort(waiting)
		key, _ = binary.Append(nil, binary.LittleEndian, waiting) // fails only for other types
	}
	if s.states[string(key)] == nil {
		s.states[string(key)] = &prefilterState{passes: passes, waiting: waiting, other: map[rune]*prefilterState{}}
	}
	return s.states[string(key)]
}
