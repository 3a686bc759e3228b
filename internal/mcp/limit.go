package mcp

import (
	"cmp"
	"encoding/json"
	"sort"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/internal/fault"
)

const (
	// maxResult bounds a whole result by default, as JSON. A widely used agent hides one of 50,000
	// characters, and the message around it needs some.
	maxResult = 49_500
	// maxMessage bounds an error or a warning, which may quote an argument of any length.
	maxMessage = 2000
)

// limit is a call's max_output in bytes. Zero stands for as much as fits in maxResult.
type limit int

func outputLimit(value int) (limit, error) {
	if value < 0 {
		return 0, fault.New(fault.Usage, "max_output: %d is negative", value)
	}
	return limit(value), nil
}

// bytes is the most output that a result can hold. By default that is half of maxResult, since a
// result holds everything twice.
func (l limit) bytes() int { return cmp.Or(int(l), maxResult/2) }

// fit gives the largest report that the limit allows. build makes one with room bytes of output.
func fit[Out any](l limit, build func(room int) Out) Out {
	tooLarge := func(room int) bool {
		result, _ := resultOf(build(room))
		data, _ := json.Marshal(result)
		return len(data) > maxResult
	}
	room := l.bytes()
	if l == 0 && tooLarge(room) {
		room = max(sort.Search(room, tooLarge)-1, 0)
	}
	return build(room)
}

// resultOf puts a report in a result, as data and as the text of its JSON.
func resultOf[Out any](report Out) (*sdk.CallToolResult, error) {
	// The SDK's own text would spell the <, > and & of a compiler's messages as escapes.
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(report)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.String()}}, StructuredContent: report}, err
}

// wholeStart cuts the start of a longer text back to the end of a line. Where that would cost more
// than half of it, the cut is between characters.
func wholeStart(start string) string {
	if i := strings.LastIndexByte(start, '\n'); i >= len(start)/2 {
		return start[:i+1]
	}
	for i := len(start) - 1; i >= max(len(start)-utf8.UTFMax+1, 0); i-- {
		if !utf8.FullRuneInString(start[i:]) {
			return start[:i]
		}
	}
	return start
}

// wholeEnd is wholeStart for the end of a text.
func wholeEnd(end string) string {
	if i := strings.IndexByte(end, '\n'); i >= 0 && i <= len(end)/2 && i < len(end)-1 {
		return end[i+1:]
	}
	for range utf8.UTFMax - 1 {
		if end != "" && !utf8.RuneStart(end[0]) {
			end = end[1:]
		}
	}
	return end
}

// lastBytes returns the end of a text, as valid UTF-8.
func lastBytes(text string, room int) (end string, truncated bool) {
	if text = strings.ToValidUTF8(text, "\uFFFD"); len(text) <= room {
		return text, false
	}
	return wholeEnd(text[len(text)-room:]), true
}

// abridged keeps the start and the end of a text that is longer than room.
func abridged(text string, room int) string {
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room/2]+"…"+text[len(text)-room/2:], "")
}
