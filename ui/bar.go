package ui

import (
	"slices"
	"strconv"
	"strings"

	"berth/internal/envvar"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/keymap"
)

const (
	// narrowestTab is the width of " 1 a ". It bounds how many tabs a bar can show, and so its cost.
	narrowestTab = 5
	// Titles are cut to longTitle, and to shortTitle before any tab is left out.
	longTitle  = 24
	shortTitle = 10
)

// barState is everything that the bar shows, apart from the tabs.
type barState struct {
	theme                     *theme
	width                     int
	current, count, attention int
	hiddenPanes               int
	env, dir                  string
	// badge names a mode in which keys do not reach the program.
	badge string
	hint  keyHelp
	// more are further keys of that mode. They take the place of the environment and the directory.
	more [3]keyHelp
	// prefix is set while it has just been pressed. It and a message are gone in a moment, so they
	// cover tabs rather than move them.
	prefix, message string
	// broken is set while the config has a mistake.
	broken bool
}

// zone is a stretch of the bar that answers a click: with an action, or else by showing a tab.
type zone struct {
	from, to int
	action   keymap.Action
	tab      int
}

// bar is the line of chrome, as last drawn.
type bar struct {
	state barState
	tabs  []workspace.Tab
	// first is the leftmost tab shown. It moves only when it must, so that tabs stay in their places.
	first int
	text  string
	zones []zone
}

func (m *Model) barState() barState {
	focus := m.view.Focus
	state := barState{
		theme: m.theme, width: m.size.Cols,
		current: focus.Tab, count: m.view.Count, attention: m.view.Attention, hiddenPanes: m.view.Hidden,
		env: focus.Info.EnvLabel, dir: m.tilde(focus.Info.Dir),
		message: m.messages.brief, broken: m.configErr != nil,
	}
	if stroke := strokeOf(m.config.Keymap, keymap.Help); stroke != "" {
		state.hint = keyHelp{stroke, "keys"}
	}
	if frozen := m.frozen(); frozen != nil && m.mode == nil {
		state.badge, state.hint = "copy", frozen.hint(keymap.CopyQuit, "leave")
		state.more, state.env, state.dir = frozen.hints(), "", ""
	}
	if prefixed, ok := m.mode.(*prefixMode); ok && !prefixed.repeating {
		state.prefix = m.config.Keymap.Prefix().String()
	}
	return state
}

func (m *Model) tilde(path string) string { return plain.Tilde(path, envvar.Get(m.opts.Vars, "HOME")) }

// piece is a part of the bar.
type piece struct {
	line
	on     surface
	action keymap.Action
	tab    int // counted from 1
}

func widthOf(pieces []piece) (total int) {
	for _, p := range pieces {
		total += p.width()
	}
	return total
}

// draw brings the text up to date. The tabs are those around the current one.
func (b *bar) draw(state barState, tabs []workspace.Tab) {
	if state == b.state && slices.Equal(tabs, b.tabs) {
		return
	}
	b.state, b.tabs = state, tabs
	labels := b.labels(longTitle)
	spare, lasting := state.width-widthOf(labels), state
	lasting.prefix, lasting.message = "", ""
	room := state.width - widthOf(lasting.rightSide(spare))
	if widthOf(labels) > room {
		labels = b.labels(shortTitle)
	}
	left, right := b.window(labels, room), state.rightSide(spare)
	room = state.width - widthOf(right)

	var out strings.Builder
	b.zones = b.zones[:0]
	x := 0
	for i, p := range slices.Concat(left, []piece{{line: gap(room - widthOf(left)), on: strip}}, right) {
		shown := p.cut(state.width - x)
		if i < len(left) && x+p.width() > room {
			if shown = p.fit(room - x); p.tab == 0 {
				shown = gap(room - x) // a part of a number would mislead
			}
		}
		out.WriteString(state.theme.render(p.on, shown))
		if p.action != 0 || p.tab != 0 {
			b.zones = append(b.zones, zone{x, x + shown.width(), p.action, p.tab - 1})
		}
		x += shown.width()
	}
	b.text = out.String()
}

func (b *bar) labels(titleWidth int) []piece {
	labels := make([]piece, len(b.tabs))
	for i, tab := range b.tabs {
		on, title, width := strip, normal, titleWidth
		if tab.Status.Unseen || tab.Status.Attention {
			title = strong
		}
		if tab.Index == b.state.current {
			on, title, width = raised, strong, min(longTitle, max(b.state.width/3, 1))
		}
		var program line
		namesake := func(other workspace.Tab) bool { return other.Index != tab.Index && other.Title == tab.Title }
		if tab.Program != "" && slices.ContainsFunc(b.tabs, namesake) {
			program = text(muted, " "+tab.Program).cut(width * 2 / 3)
		}
		label := join(text(muted, " "+strconv.Itoa(tab.Index+1)+" "), text(title, tab.Title).cut(width-program.width()), program, gap(1))
		if mark := indicatorOf(tab.Status); mark != nil {
			label = join(label, mark, gap(1))
		}
		labels[i] = piece{line: label, on: on, tab: tab.Index + 1}
	}
	return labels
}

// rightSide returns what goes after the tabs. It takes the spare room and, from a wide bar, up to
// two fifths in any case; what does not fit gives way, the least needed first.
func (s barState) rightSide(spare int) []piece {
	if s.prefix != "" {
		s.badge, s.hint.key = s.prefix, strings.TrimPrefix(s.hint.key, s.prefix+" ")
	}
	var urgent, place, hint []piece
	add := func(to *[]piece, l line, action keymap.Action) {
		*to = append(*to, piece{line: join(gap(1), l, gap(1)), on: strip, action: action})
	}
	if s.broken {
		add(&urgent, text(bad, "config error"), keymap.Messages)
	}
	if s.hiddenPanes > 0 {
		add(&urgent, text(accent, "zoom +"+strconv.Itoa(s.hiddenPanes)), keymap.Zoom)
	}
	var badge []piece
	if s.badge != "" {
		badge = []piece{{line: text(strong, " "+s.badge+" "), on: raised}}
	}
	if s.message != "" {
		add(&place, text(warning, s.message).cut(max(s.width*3/4, spare)-widthOf(badge)-2), keymap.Messages)
		return slices.Concat(place, badge)
	}
	addHint := func(h keyHelp) {
		if h.key != "" {
			add(&hint, join(text(normal, h.key), text(muted, " "+h.help)), keymap.Help)
		}
	}
	addHint(s.hint)
	if s.width >= 72 {
		spare = max(spare, s.width*2/5)
	}
	spare -= widthOf(urgent) + widthOf(badge)
	if s.env != "" {
		add(&place, text(accent, s.env).cut(longTitle), keymap.Switcher)
	}
	if widthOf(place) > spare {
		place = nil
	}
	for _, h := range s.more {
		addHint(h)
	}
	for spare -= widthOf(place); len(hint) > 0 && widthOf(hint) > spare; {
		hint = hint[:len(hint)-1]
	}
	if room := spare - widthOf(hint) - 2; s.dir != "" && room >= min(text(muted, s.dir).width(), 12) {
		add(&place, text(muted, keepEnd(s.dir, room)), keymap.Switcher)
	}
	return slices.Concat(urgent, place, badge, hint)
}

// window returns as many labels as fit, the current one among them, between counts of the others.
func (b *bar) window(labels []piece, room int) []piece {
	if len(labels) == 0 {
		return nil
	}
	base := b.tabs[0].Index
	current := b.state.current - base
	widths := make([]int, len(labels)+1) // of all labels before each
	for i, label := range labels {
		widths[i+1] = widths[i] + label.width()
	}
	fits := func(from, to int) bool {
		return counterWidth(base+from)+widths[to]-widths[from]+counterWidth(b.state.count-base-to) <= room
	}
	from, to := min(max(b.first-base, 0), current), current+1
	for from < current && !fits(from, to) {
		from++
	}
	for end := to + 1; end <= len(labels); end++ {
		if fits(from, end) {
			to = end
		}
	}
	for start := from - 1; start >= 0; start-- {
		if fits(start, to) {
			from = start
		}
	}
	b.first = base + from
	if !fits(from, to) {
		labels[current].line = labels[current].cut(room)
		return labels[current : current+1]
	}
	unshown := b.state.attention
	for _, tab := range b.tabs[from:to] {
		if tab.Status.Attention {
			unshown--
		}
	}
	before, after := base+from, b.state.count-base-to
	return slices.Concat(counter(before, unshown > 0 && after == 0), labels[from:to], counter(after, unshown > 0))
}

func counterWidth(tabs int) int {
	if tabs == 0 {
		return 0
	}
	return len(strconv.Itoa(tabs)) + len(" + ")
}

// counter stands for tabs that are left out, and says if any such tab needs attention.
func counter(tabs int, attention bool) []piece {
	switch label := " +" + strconv.Itoa(tabs); {
	case tabs == 0:
		return nil
	case attention:
		return []piece{{line: text(warning, label+"!"), on: strip, action: keymap.NextAttention}}
	default:
		return []piece{{line: text(muted, label+" "), on: strip, action: keymap.Switcher}}
	}
}
