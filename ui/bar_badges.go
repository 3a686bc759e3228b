package ui

import (
	"slices"
	"strings"

	"berth/internal/barformat"
	"berth/keymap"
)

// badges are what the bar shows whatever its formats say, and even while it is hidden.
type badges struct {
	// broken is set while the config has a mistake.
	broken bool
	// mode names one in which keys do not reach the program. Its hints take the place of the parts that give way.
	mode  string
	hints [4]keyHelp
	// prefix is set while it has just been pressed. It and a message are gone in a moment, so they
	// cover tabs rather than move them.
	prefix, message string
}

// modeName is the value of #{mode}.
func (m *Model) modeName() string {
	switch mode := m.mode.(type) {
	case *prefixMode:
		if !mode.repeating {
			return "prefix"
		}
	case *sidebarWalk:
		return "sidebar"
	case nil:
		if m.frozen() != nil {
			return "copy"
		}
	}
	return ""
}

func (m *Model) badges() badges {
	all := badges{broken: m.configErr != nil, message: m.messages.brief}
	switch m.modeName() {
	case "prefix":
		all.prefix = m.config.Keymap.Prefix().String()
	case "copy":
		frozen := m.frozen()
		if frozen.Labelled() {
			all.mode, all.hints = "label", [...]keyHelp{{"esc", "back"}, {"a-z", "copy"}, {}, {}}
			break
		}
		more := frozen.hints()
		all.mode, all.hints[0] = "copy", frozen.hint(keymap.CopyQuit, "leave")
		copy(all.hints[1:], more[:])
	}
	return all
}

func badge(name string) pieces {
	if name == "" {
		return nil
	}
	return label(raised, barformat.Strong, " "+name+" ", "")
}

func hintPieces(hint keyHelp, part int) pieces {
	if hint.key == "" {
		return nil
	}
	click := keymap.Help.String()
	all := append(label(strip, barformat.Text, " "+hint.key, click), label(strip, barformat.Muted, " "+hint.help+" ", click)...)
	all[0].Part, all[1].Part = part, part
	return all
}

// after adds the lasting badges to the bar's right side.
func (b badges) after(right pieces) pieces {
	if b.broken {
		right = append(right, label(strip, barformat.Bad, " config error ", keymap.Messages.String())...)
	}
	if b.mode == "" {
		return right
	}
	right = append(slices.DeleteFunc(right, func(p piece) bool { return p.Part > 0 }), badge(b.mode)...)
	for i, hint := range b.hints {
		right = append(right, hintPieces(hint, 1+i)...)
	}
	return right
}

// cover returns what lies over the right end of the bar for a moment. So many cells there hold no tab.
func (s *barState) cover(free int) pieces {
	prefix := badge(s.prefix)
	if formats := s.formats; !s.hidden && (formats.Left.ShowsPrefix || formats.Right.ShowsPrefix || formats.Tab.ShowsPrefix) {
		prefix = nil
	}
	if s.message != "" {
		mode := slices.Concat(prefix, badge(s.mode))
		words := label(strip, barformat.Warning, " "+s.message, keymap.Messages.String()).cut(max(s.Width*3/4, free) - mode.width() - 1)
		return slices.Concat(words, blank(1), mode).cut(s.Width)
	}
	if prefix != nil && s.Width >= 72 {
		prefix = append(prefix, hintPieces(keyHelp{strings.TrimPrefix(s.HelpKey, s.prefix+" "), "keys"}, 0)...)
	}
	return prefix.cut(s.Width)
}

// alone returns what is left of a hidden bar.
func (s *barState) alone() pieces {
	if cover := s.cover(0); cover != nil {
		return cover
	}
	_, lasting := giveWay(nil, s.after(nil), 0)
	return lasting.cut(s.Width)
}
