package record

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// ReadFrom returns up to limit bytes from offset on, and where they start: later than offset if
// what lay there was not kept. It returns no bytes only at the end.
func (o *Output) ReadFrom(offset int64, limit int) (data []byte, start int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	start, end := o.keptFrom(offset)
	data = o.read(start, min(end, start+min(int64(max(limit, 0)), headSize+tailSize)))
	if len(data) == 0 && limit > 0 {
		start = max(o.size(), offset)
	}
	return data, start
}

// keptFrom returns the first unbroken stretch of kept text at or after offset.
func (o *Output) keptFrom(offset int64) (start, end int64) {
	start, end = max(offset, o.base), o.base+o.count
	headEnd, tailStart := o.base+headSize, end-tailSize
	switch {
	case start >= end:
		start = max(o.size(), offset)
		return start, start
	case headEnd >= tailStart:
		return start, end
	case start < headEnd:
		return start, headEnd
	}
	return max(start, tailStart), end
}

// read returns a stretch of kept text, or nothing if its file has been damaged.
func (o *Output) read(start, end int64) []byte {
	data := make([]byte, max(end-start, 0))
	for rest := data; len(rest) > 0; {
		at, room := place(end - int64(len(rest)) - o.base)
		n := min(int64(len(rest)), room)
		if !o.readStored(rest[:n], at) {
			return nil
		}
		rest = rest[n:]
	}
	return data
}

// Excerpt returns the text from since on, and the offset of its end. If some of it was not kept,
// or it is longer than a positive limit, the result is its head and tail, cut between characters,
// around a line that says how much is left out. That line counts towards the limit.
func (o *Output) Excerpt(since int64, limit int) (text []byte, end int64, truncated bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	end = o.size()
	since = min(max(since, 0), end)
	if !o.closed && o.lost == 0 {
		// The rest of the last character may still be on its way.
		last := o.read(min(max(since, o.base, end-utf8.UTFMax), end), end)
		end -= int64(len(last) - len(trimBrokenEnd(last)))
	}
	room := end - since
	start, stop := o.keptFrom(since)
	if start == since && stop >= end && (limit <= 0 || room <= int64(limit)) {
		if text = o.read(since, end); int64(len(text)) == room {
			return text, end, false
		}
	}
	if limit > 0 {
		if room = min(room, int64(limit-len("\n")-len(Omission(room)))); room < 0 {
			// The limit has no room for the line.
			start, stop = o.keptFrom(max(end-int64(limit), since))
			return trimBrokenStart(o.read(start, min(stop, end))), end, true
		}
	}

	tailStart, tailStop := o.keptFrom(end - room/2)
	var head []byte
	if start == since {
		headRoom := room - max(min(tailStop, end)-tailStart, 0)
		head = trimBrokenEnd(o.read(start, min(stop, start+headRoom)))
	}
	tailStart, tailStop = o.keptFrom(end - room + int64(len(head)))
	if tailStop < end {
		tailStart, tailStop = o.keptFrom(tailStop)
	}
	tail := trimBrokenStart(o.read(tailStart, min(tailStop, end)))

	note := Omission(end - since - int64(len(head)+len(tail)))
	if len(head) > 0 && head[len(head)-1] != '\n' {
		note = "\n" + note
	}
	return slices.Concat(head, []byte(note), tail), end, true
}

// LastLines returns as much of the end of the text as tells why a command failed.
func (o *Output) LastLines() string {
	const maxLines, maxBytes = 20, 4 << 10
	data, _ := o.ReadFrom(max(o.Size()-maxBytes, 0), maxBytes)
	lines := slices.Collect(bytes.Lines(trimBrokenStart(data)))
	return string(slices.Concat(lines[max(len(lines)-maxLines, 0):]...))
}

// trimBrokenEnd removes the first bytes of a character from the end of p.
func trimBrokenEnd(p []byte) []byte {
	for i := len(p) - 1; i >= max(len(p)-utf8.UTFMax+1, 0); i-- {
		if utf8.RuneStart(p[i]) {
			if !utf8.FullRune(p[i:]) {
				return p[:i]
			}
			break
		}
	}
	return p
}

// trimBrokenStart removes the last bytes of a character from the start of p.
func trimBrokenStart(p []byte) []byte {
	for range utf8.UTFMax - 1 {
		if len(p) > 0 && !utf8.RuneStart(p[0]) {
			p = p[1:]
		}
	}
	return p
}
