package vt

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// matchOverhang is how far a match can reach from one block into the next.
const matchOverhang = 4096

// foldsIntoASCII holds the letters beyond ASCII that have another case within it. A needle would
// hold that other case, and so miss the letter itself.
const foldsIntoASCII = "\u0130\u017f\u212a"

// SearchOptions say how a query is read.
type SearchOptions struct{ Regexp, IgnoreCase bool }

// Pattern is a compiled query. It matches within a line, however that line is wrapped, and never
// matches the empty string.
type Pattern struct {
	// A line meets the slow re only if it holds needle and passes a prefilter made from prog.
	re   *regexp.Regexp
	prog *syntax.Prog
	// needle is in every match, and may be empty.
	// If fold is set it is lower-case ASCII, and is looked for in lowered text.
	needle []byte
	fold   bool
}

// Match is the cells from Start up to, but not including, End. End is on the match's last row.
type Match struct{ Start, End Position }

// NewPattern compiles a query. Only a regular expression can fail.
func NewPattern(query string, o SearchOptions) (*Pattern, error) {
	if !o.Regexp {
		query = regexp.QuoteMeta(strings.ToValidUTF8(query, "\ufffd"))
	}
	flags, prefix := syntax.Perl, ""
	if o.IgnoreCase {
		flags, prefix = flags|syntax.FoldCase, "(?i)"
	}
	tree, err := syntax.Parse(query, flags)
	if err != nil {
		return nil, err
	}
	p := &Pattern{}
	if !strings.ContainsAny(query, foldsIntoASCII) {
		p.findNeedle(tree)
	}
	if p.prog, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	p.re, err = regexp.Compile(prefix + query)
	return p, err
}

// findNeedle takes the longest literal that the expression requires.
func (p *Pattern) findNeedle(re *syntax.Regexp) {
	switch {
	case re.Op == syntax.OpConcat, re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		for _, sub := range re.Sub {
			p.findNeedle(sub)
		}
	case re.Op == syntax.OpLiteral:
		fold, pieces := re.Flags&syntax.FoldCase != 0, []string{string(re.Rune)}
		if fold {
			pieces = strings.FieldsFunc(strings.ToLower(pieces[0]), func(r rune) bool { return r >= utf8.RuneSelf })
		}
		for _, piece := range pieces {
			if len(piece) > len(p.needle) {
				p.needle, p.fold = []byte(piece), fold
			}
		}
	}
}

// searcher holds one search's scratch space.
type searcher struct {
	*Pattern
	text              *Text
	prefilter         *prefilter
	unpacked, lowered []byte
}

// Find returns the first match that starts after from or, backward, the last that starts before
// it. It does not go round the ends: a column of -1 or a row of Len lets it see everything.
func (t *Text) Find(p *Pattern, from Position, backward bool) (Match, bool) {
	s := searcher{Pattern: p, text: t, prefilter: newPrefilter(p.prog)}
	step := 1
	if backward {
		step = -1
	}
	for n := t.blockAt(clamp(from.Row, 0, t.Len()-1)); n >= 0 && n < len(t.blocks); n += step {
		text := s.blockText(n)
		spans := s.spans(text, 0, len(text))
		if backward {
			slices.Reverse(spans)
		}
		for _, span := range spans {
			// Rows are cheap to compare; columns are worked out only where they matter.
			row := t.rowAt(n, span[0])
			if (row-from.Row)*step < 0 || row >= t.firsts[n+1] {
				continue
			}
			if m := t.match(n, span); backward && m.Start.Before(from) || !backward && from.Before(m.Start) {
				return m, true
			}
		}
	}
	return Match{}, false
}

// Matches returns, in order, the matches that touch the rows from first up to end.
func (t *Text) Matches(p *Pattern, first, end int) []Match {
	first, end = max(first, 0), min(end, t.Len())
	if first >= end {
		return nil
	}
	var matches []Match
	s := searcher{Pattern: p, text: t, prefilter: newPrefilter(p.prog)}
	n := t.blockAt(first)
	if n > 0 && t.Wrapped(t.firsts[n]-1) {
		n--
	}
	for ; t.firsts[n] < end; n++ {
		text, starts, rows := s.blockText(n), t.page(n).starts, t.blocks[n].rows
		lo, hi := starts[clamp(first-t.firsts[n], 0, rows)], starts[min(end-t.firsts[n], rows)]
		for _, span := range s.spans(text, bytes.LastIndexByte(text[:lo], '\n')+1, hi) {
			if span[1] > lo && span[0] < hi {
				if m := t.match(n, span); m.End.Row >= first {
					matches = append(matches, m)
				}
			}
		}
	}
	return matches
}

// blockText returns a block's text and, if its last line goes on, more of that line.
func (s *searcher) blockText(n int) []byte {
	t := s.text
	b := &t.blocks[n]
	text := b.unpacked(b.text, s.unpacked)
	if b.packed {
		s.unpacked = text
	}
	if n+1 == len(t.blocks) || bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	text = slices.Clip(text)
	for i, limit := t.firsts[n+1], len(text)+matchOverhang; len(text) < limit && t.Wrapped(i-1); i++ {
		text = append(text, t.record(i).text...)
	}
	return text
}

// spans returns the byte ranges of the matches in the lines that start from lo up to hi.
func (s *searcher) spans(text []byte, lo, hi int) (spans [][2]int) {
	haystack := text
	if s.fold {
		s.lowered = lowerASCII(s.lowered[:0], text)
		haystack = s.lowered
	}
	for lo < hi {
		found := bytes.Index(haystack[lo:], s.needle)
		if found < 0 {
			break
		}
		if lo += bytes.LastIndexByte(text[lo:lo+found], '\n') + 1; lo >= hi {
			break
		}
		line, _, _ := bytes.Cut(text[lo:], []byte("\n"))
		for _, m := range s.inLine(line) {
			if m[0] < m[1] {
				spans = append(spans, [2]int{lo + m[0], lo + m[1]})
			}
		}
		lo += len(line) + 1
	}
	return spans
}

// inLine looks at the line without its trailing spaces, so that $ is where the text seems to end,
// and failing that at all of it.
func (s *searcher) inLine(line []byte) [][]int {
	if !s.prefilter.passes(line) {
		return nil
	}
	trimmed := trimSpaces(line)
	if matches := s.re.FindAllIndex(trimmed, -1); matches != nil || len(trimmed) == len(line) {
		return matches
	}
	return s.re.FindAllIndex(line, -1)
}

// lowerASCII appends text with A to Z lowered, eight bytes at a time.
func lowerASCII(dst, text []byte) []byte {
	const ones = 0x0101010101010101
	dst = append(append(dst, text...), make([]byte, 7)...)
	for rest := dst; len(rest) >= 8; rest = rest[8:] {
		w := binary.LittleEndian.Uint64(rest)
		low := w & (0x7f * ones)
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ w & (0x80 * ones)
		binary.LittleEndian.PutUint64(rest, w|upper>>2)
	}
	return dst[:len(dst)-7]
}

// rowAt returns the row that holds a byte of block n's text, or the row after the block.
func (t *Text) rowAt(n, offset int) int {
	return t.firsts[n] + sort.SearchInts(t.page(n).starts, offset+1) - 1
}

// match turns a range of block n's text, which may run past its end, into cells.
func (t *Text) match(n int, span [2]int) Match {
	first, _ := t.cellAt(n, span[0])
	last, width := t.cellAt(n, span[1]-1)
	last.Col += width
	return Match{Start: first, End: last}
}

// cellAt returns the place and width of the cell that holds a byte of block n's text.
func (t *Text) cellAt(n, offset int) (at Position, width int) {
	for ; n+1 < len(t.blocks) && offset >= len(t.page(n).text); n++ {
		offset -= len(t.page(n).text)
	}
	at.Row = t.rowAt(n, offset)
	offset -= t.page(n).starts[at.Row-t.firsts[n]]
	if rec := t.record(at.Row); len(rec.text) == rec.width {
		at.Col = offset
		return at, 1
	}
	r := t.row(at.Row)
	for ; at.Col < r.used; at.Col += width {
		c := r.cells[at.Col]
		width = c.width()
		if offset -= max(len(r.appendText(nil, c)), 1); offset < 0 {
			break
		}
	}
	return at, width
}
