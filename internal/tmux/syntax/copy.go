package syntax

import "berth/keymap"

// CopyAction returns what does the same as a command of send-keys -X, or zero.
func CopyAction(name string) keymap.CopyAction {
	return map[string]keymap.CopyAction{
		"cursor-left": keymap.CopyLeft, "cursor-right": keymap.CopyRight, "cursor-up": keymap.CopyUp, "cursor-down": keymap.CopyDown,
		"start-of-line": keymap.CopyLineStart, "back-to-indentation": keymap.CopyTextStart, "end-of-line": keymap.CopyLineEnd,
		"next-word": keymap.CopyNextWord, "previous-word": keymap.CopyPreviousWord, "next-word-end": keymap.CopyWordEnd,
		"next-space": keymap.CopyNextBigWord, "previous-space": keymap.CopyPreviousBigWord, "next-space-end": keymap.CopyBigWordEnd,
		"jump-again": keymap.CopyJumpAgain, "jump-reverse": keymap.CopyJumpReverse,
		"previous-paragraph": keymap.CopyPreviousParagraph, "next-paragraph": keymap.CopyNextParagraph,
		"top-line": keymap.CopyScreenTop, "middle-line": keymap.CopyScreenMiddle, "bottom-line": keymap.CopyScreenBottom,
		"scroll-up": keymap.CopyScrollUp, "scroll-down": keymap.CopyScrollDown,
		"halfpage-up": keymap.CopyHalfPageUp, "halfpage-down": keymap.CopyHalfPageDown,
		"page-up": keymap.CopyPageUp, "page-down": keymap.CopyPageDown, "history-top": keymap.CopyTop, "history-bottom": keymap.CopyBottom,
		"previous-prompt": keymap.CopyPreviousPrompt, "next-prompt": keymap.CopyNextPrompt,
		"search-again": keymap.CopyNextMatch, "search-reverse": keymap.CopyPreviousMatch, "next-matching-bracket": keymap.CopyMatchingBracket,
		"begin-selection": keymap.CopySelect, "select-line": keymap.CopySelectLines, "rectangle-toggle": keymap.CopySelectBlock,
		"select-word": keymap.CopySelectWord, "other-end": keymap.CopyOtherEnd,
		"copy-selection": keymap.CopyYank, "copy-selection-and-cancel": keymap.CopyYank, "copy-pipe": keymap.CopyYank, "copy-pipe-and-cancel": keymap.CopyYank,
		"clear-selection": keymap.CopyCancel, "cancel": keymap.CopyQuit,
	}[name]
}
