package screenfile

import "encoding/binary"

// A delta is a series of steps. Each is three varints and some bytes: how many bytes are new, the
// offset and the length of a run to copy from the earlier data after them, and the new bytes.

// window is the length of the runs that diff looks up. A shorter run is hardly longer than its step.
const window = 16

// diff returns the delta that makes after of before.
func diff(before, after []byte) (delta []byte) {
	step := func(added []byte, from, n int) {
		for _, number := range [...]int{len(added), from, n} {
			delta = binary.AppendUvarint(delta, uint64(number))
		}
		delta = append(delta, added...)
	}
	done := commonPrefix(before, after)
	step(nil, 0, done)

	// The history's rows, which are the prefix, do not come again and need no looking up.
	offsets := map[[window]byte]int{}
	for at := len(before) - window; at >= done; at -= window {
		offsets[[window]byte(before[at:])] = at
	}
	for at := done; at+window <= len(after) && len(offsets) > 0; at++ {
		from, found := offsets[[window]byte(after[at:])]
		if !found {
			continue
		}
		for at > done && from > 0 && after[at-1] == before[from-1] {
			at, from = at-1, from-1
		}
		n := commonPrefix(before[from:], after[at:])
		step(after[done:at], from, n)
		done, at = at+n, at+n-1
	}
	step(after[done:], 0, 0)
	return delta
}

func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// patch undoes diff, and reports whether the delta makes sense.
func patch(before, delta []byte) (after []byte, ok bool) {
	after = make([]byte, 0, len(before)+len(delta))
	for len(delta) > 0 {
		var added, from, n int
		for _, number := range [...]*int{&added, &from, &n} {
			value, size := binary.Uvarint(delta)
			if size <= 0 || value > maxLiveBytes {
				return nil, false
			}
			*number, delta = int(value), delta[size:]
		}
		if added > len(delta) || from+n > len(before) || len(after)+added+n > maxLiveBytes {
			return nil, false
		}
		after = append(append(after, delta[:added]...), before[from:from+n]...)
		delta = delta[added:]
	}
	return after, true
}
