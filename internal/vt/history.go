package vt

import "slices"

// history holds the rows that have scrolled off the primary screen, each at the width it had.
// It drops whole blocks, so it holds somewhat more lines than its limit; snapshots hide those.
type history struct {
	maxLines, maxBytes int
	// full holds the sealed blocks, oldest first, and lines and size are their totals.
	full        []block
	lines, size int
	tail        block
	// recent counts the lines added since the screen was cleared. Only they come back when the
	// screen grows.
	recent int
	// spare is a dropped block whose buffers serve again, so that a flood makes no garbage.
	spare   block
	scratch []byte
}

func (h *history) push(r *row) {
	if h.maxLines == 0 {
		return
	}
	h.scratch = h.tail.add(r, h.scratch)
	if !r.wrapped && h.recent < h.maxLines {
		h.recent++
	}
	h.sealIfFull()
}

// pushRecord adds a row that was in a history before.
func (h *history) pushRecord(rec record, cols int) {
	if h.maxLines > 0 {
		h.tail.addRecord(rec, cols)
		h.sealIfFull()
	}
}

func (h *history) sealIfFull() {
	if h.tail.size >= h.blockLimit() {
		sealed := h.tail
		h.append(sealed)
		h.tail, h.spare = block{text: h.spare.text[:0], meta: h.spare.meta[:0]}, block{}
		h.tail.text = slices.Grow(h.tail.text, min(len(sealed.text), blockBytes)*9/8)
		h.tail.meta = slices.Grow(h.tail.meta, min(len(sealed.meta), blockBytes)*9/8)
	}
}

func (h *history) blockLimit() int { return min(blockBytes, h.maxBytes/8) }

// append adds a sealed block and drops those that the limits leave no room for.
func (h *history) append(b block) {
	b.serial = lastSerial.Add(1)
	h.full, h.lines, h.size = append(h.full, b), h.lines+b.lines, h.size+b.size
	for len(h.full) > 0 && (h.lines-h.full[0].lines > h.maxLines || h.size+h.blockLimit() > h.maxBytes) {
		oldest := h.full[0]
		h.full[0] = block{}
		h.full, h.lines, h.size = h.full[1:], h.lines-oldest.lines, h.size-oldest.size
		if !oldest.shared && !oldest.packed {
			h.spare = oldest
		}
	}
}

// setLimits builds the history again from the lines that both the old and the new limits allow.
func (h *history) setLimits(maxLines, maxBytes int) {
	blocks, _ := h.snapshot()
	skip := h.lines + h.tail.lines - min(maxLines, h.maxLines)
	*h = history{maxLines: maxLines, maxBytes: maxBytes, recent: min(h.recent, maxLines)}
	for _, b := range blocks {
		if b.lines < skip {
			skip -= b.lines
			continue
		}
		for _, rec := range b.records() {
			if skip <= 0 {
				h.pushRecord(rec, b.cols)
			} else if !rec.wrapped {
				skip--
			}
		}
	}
	h.compact()
}

// longLine is a length, in cells, up to which a line is rewrapped whole on any screen.
const longLine = 4096

// pop takes recent rows off the end, enough to fill a screen if there are that many, and returns
// them oldest first. It stops at the start of a line unless the line is very long.
func (h *history) pop(screen Size) []record {
	var popped []record
	rows, cells := 0, 0 // of the lines taken, and of the line being taken
	for {
		records := h.tail.records()
		for ; len(records) > 0; records = records[:len(records)-1] {
			rec := records[len(records)-1]
			if !rec.wrapped {
				if rows, cells = rows+(cells+screen.Cols-1)/screen.Cols, 0; rows >= screen.Rows || h.recent == 0 {
					break
				}
				h.recent--
			} else if cells >= max(2*screen.Cols*screen.Rows, longLine) {
				break
			}
			cells += max(rec.width, 1)
			popped = append(popped, rec)
		}
		cols := h.tail.cols
		h.tail = block{}
		for _, rec := range records {
			h.tail.addRecord(rec, cols)
		}
		if len(records) > 0 || len(h.full) == 0 {
			slices.Reverse(popped)
			return popped
		}
		last := len(h.full) - 1
		h.tail, h.full[last] = h.full[last], block{}
		h.full, h.lines, h.size = h.full[:last], h.lines-h.tail.lines, h.size-h.tail.size
	}
}

func (h *history) clear() { *h = history{maxLines: h.maxLines, maxBytes: h.maxBytes} }

// snapshot returns the blocks, and how many lines at their start are beyond the limit.
func (h *history) snapshot() (blocks []block, skip int) {
	for i := range h.full {
		h.full[i].shared = true
	}
	blocks = slices.Clone(h.full)
	if h.tail.rows > 0 {
		h.tail.shared = true
		blocks = append(blocks, h.tail)
	}
	return blocks, max(0, h.lines+h.tail.lines-h.maxLines)
}

func (h *history) compact() {
	var scratch []byte
	for i := range h.full {
		scratch = h.full[i].pack(scratch)
	}
	// Room for a few more rows saves copying the tail at every pause in slow output.
	if slack := cap(h.tail.text) + cap(h.tail.meta) - h.tail.size; slack > h.tail.size/2+4096 {
		h.tail.text, h.tail.meta, h.tail.shared = slices.Clone(h.tail.text), slices.Clone(h.tail.meta), false
	}
	h.spare, h.scratch = block{}, nil
}
