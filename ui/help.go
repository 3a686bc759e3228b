package ui

import (
	"cmp"
	"strings"

	"berth/internal/command"
	"berth/internal/workspace"
	"berth/keymap"
)

// newHelp lists every key. In copy mode, the keys of copy mode come first.
func newHelp(keys *keymap.Map, copyKeys keymap.CopyMap, copying bool) *pager {
	first, second := append(bindingSections(keys), markSection(), mouseSection()), copySections(copyKeys)
	if copying {
		first, second = second, first
	}
	return newPager("Keys", func(width int) []line { return append(append(stack(first, width), nil), stack(second, width)...) })
}

// stack sets sections in as many columns as fit, each under the shortest column so far.
func stack(sections [][]line, width int) (lines []line) {
	const mostColumns = 3
	for count := mostColumns; count >= 1; count-- {
		columns := make([][]line, count)
		for _, section := range sections {
			shortest := 0
			for i, column := range columns {
				if len(column) < len(columns[shortest]) {
					shortest = i
				}
			}
			if columns[shortest] != nil {
				columns[shortest] = append(columns[shortest], nil)
			}
			columns[shortest] = append(columns[shortest], section...)
		}
		if lines = sideBySide(columns); widest(lines) <= width {
			break
		}
	}
	return lines
}

func section(title, remark string, pairs []keyHelp) []line {
	return append([]line{join(text(strong, title), text(muted, remark))}, alignKeys(pairs)...)
}

// keyColumn is how wide a row's keys may be before all but the first go after its help. One wide
// row would part every key of its section from its help.
const keyColumn = 8

func bindingSections(keys *keymap.Map) [][]line {
	var titles []string
	var direct []keyHelp
	prefixed := map[string][]keyHelp{}
	for _, entry := range fold(command.Entries(keys)) {
		if len(entry.Direct) > 0 {
			direct = append(direct, keyHelp{spell(entry.Direct), entry.Help})
		}
		if len(entry.prefixed) == 0 {
			continue
		}
		if prefixed[entry.Section] == nil {
			titles = append(titles, entry.Section)
		}
		pair := keyHelp{strings.Join(entry.prefixed, " "), entry.Help}
		if others := entry.prefixed[1:]; len(others) > 0 && text(normal, pair.key).width() > keyColumn {
			pair = keyHelp{entry.prefixed[0], entry.Help + " (" + strings.Join(others, " ") + ")"}
		}
		prefixed[entry.Section] = append(prefixed[entry.Section], pair)
	}
	var sections [][]line
	for _, title := range titles {
		sections = append(sections, section(title, ", after "+keys.Prefix().String(), prefixed[title]))
	}
	if direct != nil {
		sections = append(sections, section("Without the prefix", "", direct))
	}
	return sections
}

func copySections(keys keymap.CopyMap) [][]line {
	var moving, taking []keyHelp
	for _, action := range keymap.CopyActions() {
		bound := keys.Keys(action)
		if len(bound) == 0 {
			continue
		}
		pair := keyHelp{spell(bound[:min(len(bound), 2)]), action.Help()}
		if action < keymap.CopySearchForward {
			moving = append(moving, pair)
		} else {
			taking = append(taking, pair)
		}
	}
	return [][]line{section("Copy mode", ": search and select", taking), section("Copy mode", ": move", moving)}
}

func markSection() []line {
	lines := []line{text(strong, "Marks")}
	for _, legend := range []struct {
		indicator workspace.Indicator
		meaning   string
	}{
		{workspace.Starting, "starting"},
		{workspace.Running, "a run is going"},
		{workspace.Passed, "the last run passed"},
		{workspace.Failed, "it failed, with that code"},
		{workspace.Waiting, "a run waits for input"},
		{workspace.Bell, "the bell rang"},
		{workspace.NewOutput, "unseen output"},
	} {
		lines = append(lines, join(indicatorOf(workspace.Status{Indicator: legend.indicator, ExitCode: 1}).fit(4), text(normal, legend.meaning)))
	}
	return lines
}

func mouseSection() []line {
	return section("Mouse", "", []keyHelp{
		{"click", "go to a tab or pane"},
		{"drag", "copy, or move a border"},
		{"double", "copy a word"},
		{"triple", "copy a line"},
		{"wheel", "scroll back"},
	})
}

func spell(keys []keymap.Key) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.String()
	}
	return strings.Join(names, " ")
}

// foldedEntry is an entry of help with its keys spelled out. It may stand for a family of actions.
type foldedEntry struct {
	keymap.Entry
	prefixed []string
}

// fold makes one entry of each family of actions whose keys are alike, such as 1 to 9.
func fold(entries []keymap.Entry) []foldedEntry {
	families := map[string]struct {
		size int
		help string
	}{
		keymap.Tab1.String():         {9, "go to tab"},
		keymap.MoveTabLeft.String():  {2, "move tab"},
		keymap.FocusLeft.String():    {4, "go to pane"},
		keymap.ResizeLeft.String():   {4, "resize pane"},
		keymap.SwapPrevious.String(): {2, "swap pane"},
		"move-float-left":            {4, "move float"},
	}
	var folded []foldedEntry
	for i := 0; i < len(entries); i++ {
		entry := foldedEntry{Entry: entries[i]}
		family := families[cmp.Or(entry.Do, entry.Action.String())]
		if keys := familyKeys(entries[i : i+family.size]); keys != nil {
			entry.prefixed, entry.Help = keys, family.help
			i += family.size - 1
		} else {
			for _, key := range entry.Prefixed {
				entry.prefixed = append(entry.prefixed, key.String())
			}
		}
		folded = append(folded, entry)
	}
	return folded
}

// familyKeys spells each set of a family's keys as one word, or returns nil if they are unlike.
func familyKeys(members []keymap.Entry) []string {
	if len(members) == 0 {
		return nil
	}
	words := make([]string, len(members[0].Prefixed))
	for n, member := range members {
		if len(member.Direct) > 0 || len(member.Prefixed) != len(words) || len(words) == 0 {
			return nil
		}
		for i, key := range member.Prefixed {
			name := keymap.Key{Code: key.Code}.String()
			mods := strings.TrimSuffix(key.String(), name)
			if key.Code >= keymap.Up && key.Code <= keymap.Right {
				name = [...]string{"↑", "↓", "←", "→"}[key.Code-keymap.Up]
			}
			if key.Mod != members[0].Prefixed[i].Mod || text(normal, name).width() != 1 {
				return nil
			}
			if n == 0 {
				words[i] = mods
			}
			words[i] += name
		}
	}
	familiar := strings.NewReplacer("123456789", "1-9", "HLKJ", "HJKL", "hlkj", "hjkl")
	for i, word := range words {
		words[i] = familiar.Replace(word)
	}
	return words
}
