// Package barformat owns what the bar's formats mean: their names, their styles and colours, and the
// running of their #(commands). The grammar is internal/format's, and the drawing is ui's.
package barformat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"berth/internal/format"
	"berth/internal/suggest"
)

// The default formats.
const (
	DefaultLeft = "#{?tabs,#[click=switcher fg=accent] #{=/-24/…:session} #[fg=border]│}"
	DefaultTab  = "#[fg=muted] #{number} #[default]#{?news,#[bold]}#{tab}#[fg=muted nobold]#{?detail, #{detail}} " +
		"#{?mark,#[fg=#{mark_color}]#{mark} }"
	DefaultRight = "#{?other,#[click=next-attention fg=#{other_color}] #{=/-20/…:other} #{other_mark}#{?other_more, +#{other_more}} }" +
		"#{?hidden_panes,#[click=zoom fg=accent] zoom +#{hidden_panes} }" +
		"#[part=1 noclick]#{?unaccepted,#[fg=muted] try #[fg=warning]berth up }" +
		"#[part=1 click=switcher fg=accent]#{?env, #{=/23/…:env} }" +
		"#[part=2 shorten fg=muted]#{?path, #{path} }" +
		"#[part=3 click=help default]#{?help_key, #{help_key}#[fg=muted] keys }"
)

// longest is far more than a bar can show, and bounds the time that drawing one takes.
const longest = 16 << 10

// Format is a format whose names and styles have been checked.
type Format struct {
	format.Format
	// Text is how it was written.
	Text string
	// ClockStep is how often its % codes change, or 0 if it has none.
	ClockStep time.Duration
	// ShowsPrefix is set if it says by itself that the prefix has been pressed.
	ShowsPrefix bool
}

// Parse reads a format. isAction says what a click may do.
func Parse(text string, isAction func(name string) bool) (Format, error) {
	if len(text) > longest {
		return Format{}, fmt.Errorf("a format has at most %d KB", longest>>10)
	}
	// A long one is written on several lines.
	parsed, err := format.Parse(strings.ReplaceAll(text, "\n", ""))
	if err != nil {
		return Format{}, err
	}
	for _, name := range parsed.Names() {
		if _, known := (&Values{}).Get(name); !known {
			return Format{}, unknown("name", name, Names())
		}
	}
	for _, words := range parsed.Styles() {
		var style Style
		if err := style.Apply(words); err != nil {
			return Format{}, err
		}
		if style.Click != "" && !isAction(style.Click) {
			return Format{}, fmt.Errorf("click takes an action, and there is none called %q", style.Click)
		}
	}
	aboutPrefix := func(name string) bool { return name == "mode" || strings.HasSuffix(name, "prefix") }
	return Format{parsed, text, parsed.ClockStep(), slices.ContainsFunc(parsed.Names(), aboutPrefix)}, nil
}

func unknown(kind, word string, valid []string) error {
	if nearest, near := suggest.Nearest(word, valid); near {
		return fmt.Errorf("unknown %s %q; the nearest is %q", kind, word, nearest)
	}
	return fmt.Errorf("unknown %s %q; there are %s", kind, word, strings.Join(valid, ", "))
}
