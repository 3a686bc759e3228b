package vt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits on what a program can make an emulator hold. docs/terminal.md lists them for users.
const (
	// maxParams is two more than xterm's. Further parameters are dropped.
	maxParams = 32
	// maxParam is where a parameter stops growing.
	maxParam = 65535
	// maxSequenceBytes bounds an escape or control sequence, and a DCS string. A longer one is ignored.
	maxSequenceBytes = 1024
	// maxOSCBytes bounds an OSC string; it holds the longest path, percent-encoded. A longer one is ignored.
	maxOSCBytes = 16 << 10
	// maxClipboardBytes bounds OSC 52 instead, and holds 6 MiB of text.
	maxClipboardBytes = 8 << 20
	// maxPassthroughDepth bounds tmux's wrappers within one another. A deeper one is an unknown string.
	maxPassthroughDepth = 4

	// Titles and notifications are cut to these lengths.
	maxTitleBytes = 1024
	maxBodyBytes  = 4096
	// A link with a longer URL is dropped; a longer id is cut.
	maxLinkURL = 4096
	maxLinkID  = 256
	// maxClusterBytes holds the longest emoji sequence, of 35 bytes. Further marks are dropped.
	maxClusterBytes = 64

	// maxPlacements bounds the pictures that are placed, and also those that have an id. The oldest go.
	maxPlacements = 4096
	// maxCovering is how many of the newest placements remember what they cover.
	maxCovering = 16
	// maxSavedPicture is how much of an unfinished picture a Snapshot holds. A longer one is lost.
	maxSavedPicture = 64 << 10

	// A full stack forgets its oldest entry.
	maxTitleStack = 10
	maxKittyStack = 16

	// These are the program status protocol's own. A report that passes one is ignored, except that
	// one record too many replaces the one updated longest ago.
	maxStatusSequence = 4096
	maxStatusKey      = 16
	maxStatusMessage  = 2048
	maxStatusTitle    = 192
	maxStatusName     = 32 // an app, or one level of an id
	maxStatusID       = 128
	maxStatusDepth    = 8
	maxStatusRecords  = 256
)

// printable returns text from a program as valid UTF-8 without control characters, cut to at most
// limit bytes.
func printable(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit])
}
