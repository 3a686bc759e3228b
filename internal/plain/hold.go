package plain

import (
	"slices"
	"time"
)

const (
	// holdTime is how long a finished line is held in case it is redrawn. A redraw starts it anew.
	holdTime = 100 * time.Millisecond
	// sameAge is how close together lines must come to go out together. It bounds the number of batches.
	sameAge = 5 * time.Millisecond
)

// ages says when the held text came. It is not stored: in another process the text is held anew.
type ages struct {
	// batches are in the order of Above. What follows the last one has not been dated yet.
	batches []batch
	// latest is when the last output came, or zero if that has not been dated yet.
	latest time.Time
}

type batch struct {
	end  int // in Above
	came time.Time
}

// date gives the present time to all that has none, up to end.
func (a *ages) date(end int, now time.Time) {
	if a.latest.IsZero() {
		a.latest = now
	}
	switch last := len(a.batches) - 1; {
	case end == 0, last >= 0 && a.batches[last].end == end:
	case last >= 0 && now.Sub(a.batches[last].came) < sameAge:
		a.batches[last].end = end
	default:
		a.batches = append(a.batches, batch{end, now})
	}
}

// cutAt forgets the text from end on.
func (a *ages) cutAt(end int) {
	if end == 0 {
		a.batches = a.batches[:0]
	} else if i := slices.IndexFunc(a.batches, func(b batch) bool { return b.end >= end }); i >= 0 {
		a.batches[i].end, a.batches = end, a.batches[:i+1]
	}
}

// drop forgets the first n bytes.
func (a *ages) drop(n int) {
	a.batches = slices.DeleteFunc(a.batches, func(b batch) bool { return b.end <= n })
	for i := range a.batches {
		a.batches[i].end -= n
	}
}

// Release adds to dst the finished lines above the cursor, for a reader that cannot wait to see
// whether they are redrawn.
func (f *Filter) Release(dst []byte) []byte {
	f.fixed = len(f.Above)
	return f.give(dst)
}

// ReleaseDue adds to dst the finished lines that have been held for holdTime. Call it after each
// Append, and again at the time that it returns, which is zero if no line is held.
func (f *Filter) ReleaseDue(dst []byte, now time.Time) (text []byte, next time.Time) {
	f.ages.date(len(f.Above), now)
	for _, b := range f.ages.batches {
		if now.Sub(b.came) >= holdTime {
			f.fixed = b.end
		}
	}
	// A program may rest with the cursor at the top of what it is going to redraw.
	if f.amongFinishedLines() {
		if next = f.ages.latest.Add(holdTime); !now.Before(next) {
			f.deliverRows()
			next = time.Time{}
		}
	}
	if dst = f.give(dst); len(f.ages.batches) > 0 {
		next = f.ages.batches[0].came.Add(holdTime)
	}
	return dst, next
}

// amongFinishedLines reports whether the cursor is on or above a line that has had its newline.
func (f *Filter) amongFinishedLines() bool {
	return f.Row == ended && len(f.Line.Text) > 0 ||
		slices.ContainsFunc(f.Below, func(r row) bool { return r.State == ended && len(r.Text) > 0 })
}
