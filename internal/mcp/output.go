package mcp

import (
	"strings"
	"unicode/utf8"

	"berth/internal/proto"
	"berth/internal/record"
)

// span is a stretch of a run's output, named as the arguments of wait that read it.
type span struct {
	Since int64 `json:"since"`
	Until int64 `json:"until"`
}

// excerpt is the start and the end of a span of output. If nothing is left out, each is all of it.
type excerpt struct {
	span
	head, tail string
}

// excerptOf takes the output of a run that was asked for from since on.
func excerptOf(run proto.Run, since int64) excerpt {
	text := string(run.Output)
	e := excerpt{span{min(since, run.Offset), run.Offset}, text, text}
	if length := e.Until - e.Since; run.Truncated && int64(len(text)) != length {
		e.head, e.tail = record.SplitExcerpt(text, length)
	}
	return e
}

// cut gives at most room bytes, in whole lines, and what is left out, if anything.
func (e excerpt) cut(room int) (text string, omitted *span) {
	length := e.Until - e.Since
	if int64(len(e.head)) == length && len(e.head) <= room {
		return e.head, nil
	}
	lines := room - len("\n") - len(record.Omission(length))
	if lines < 0 { // no room for the line that tells
		text = wholeEnd(e.tail[max(len(e.tail)-room, 0):])
		return text, &span{e.Since, e.Until - int64(len(text))}
	}
	head := wholeStart(e.head[:min(len(e.head), lines/2)])
	tail := wholeEnd(e.tail[max(len(e.tail)-(lines-len(head)), 0):])
	omitted = &span{e.Since + int64(len(head)), e.Until - int64(len(tail))}
	if head != "" && !strings.HasSuffix(head, "\n") {
		head += "\n"
	}
	return head + record.Omission(omitted.Until-omitted.Since) + tail, omitted
}

// readable replaces what is not UTF-8, and control characters, which JSON spells with six.
func readable(output string) *string {
	return new(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, output))
}
