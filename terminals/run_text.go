package terminals

import (
	"bytes"
	"context"
	"io"
	"regexp"
)

const (
	// textWindow is how far back a match may start when new text arrives.
	textWindow = 16 << 10
	// textChunk is how much of a run's record is searched at once.
	textChunk = 1 << 20
)

// WaitText returns the first match in the run's plain text from an offset on, and the offset of its
// end. An unfinished line counts. The error is io.EOF if the run is over without a match.
func (r *Run) WaitText(ctx context.Context, pattern *regexp.Regexp, since int64) (match string, end int64, err error) {
	// window is the text just before the offset since.
	var window []byte
	for {
		written, over := r.written.Changed(), r.finished()
		r.mu.Lock()
		size, pending := r.Output().Size(), r.output.text.Pending()
		r.mu.Unlock()
		if since < size {
			data, start := r.Output().ReadFrom(since, int(min(size-since, textChunk)))
			if start != since {
				window = nil
			}
			window, since = append(window, data...), start+int64(len(data))
		}
		text := window
		if since >= size {
			text = append(text, pending[min(since-size, int64(len(pending))):]...)
		}
		if at := pattern.FindIndex(text); at != nil {
			return string(text[at[0]:at[1]]), since + int64(at[1]-len(window)), nil
		}
		if extra := len(window) - textWindow; extra > 0 {
			window = window[extra+bytes.IndexByte(window[extra:], '\n')+1:]
		}
		switch {
		case since < size:
			continue
		case over:
			return "", size, io.EOF
		}
		select {
		case <-written:
		case <-r.done:
		case <-ctx.Done():
			return "", max(size, since), ctx.Err() // since may be in an unfinished line
		}
	}
}
