package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "tree [--json]", group: groupTerminals, json: true,
		short:   "List the sessions, their tabs and the tabs' panes",
		long:    "List the sessions, their tabs and the tabs' panes. Each line starts with an id, and then gives another target for it.",
		example: "berth tree --json | jq -r '.sessions[].tabs[].name'",
		do:      printTree,
	})
}

// fetchSessions finds none when no server runs.
func fetchSessions(ctx context.Context, in *invocation) ([]proto.TreeSession, error) {
	tree, err := call(ctx, in, proto.ReadTree, proto.None{})
	if fault.Is(err, fault.NoServer) {
		return []proto.TreeSession{}, nil
	}
	return tree.Sessions, err
}

func printTree(ctx context.Context, in *invocation) error {
	sessions, err := fetchSessions(ctx, in)
	if err != nil {
		return err
	}
	if in.json {
		return printJSON(proto.Tree{Sessions: sessions})
	}
	var text strings.Builder
	line := func(depth int, words ...string) {
		joined := words[0]
		for _, word := range words[1:] {
			if word != "" {
				joined += "  " + plain.Printable(word)
			}
		}
		text.WriteString(strings.Repeat("  ", depth) + joined + "\n")
	}
	for _, session := range sessions {
		line(0, session.ID, session.Name)
		for _, tab := range session.Tabs {
			path := session.Name + ":" + strconv.Itoa(tab.Number)
			line(1, tab.ID, path, tab.Name, wordIf(tab.Zoomed, "(zoomed)"), wordIf(tab.Synced, "(synced)"))
			for i, p := range tab.Panes {
				place := fmt.Sprintf("%dx%d at %d,%d", p.Cols, p.Rows, p.X, p.Y)
				line(2, p.Terminal, path+"."+strconv.Itoa(i+1), place, shorten(p.Name, commandWidth/2), wordIf(p.Focused && len(tab.Panes) > 1, "(focused)"),
					wordIf(p.Floating, "(floating)"), shorten(describeStatus(p.Status), commandWidth))
			}
		}
		for _, p := range session.HiddenFloats {
			line(1, p.Terminal, shorten(p.Name, commandWidth/2), "(hidden float)", shorten(describeStatus(p.Status), commandWidth))
		}
	}
	_, err = fmt.Print(text.String())
	return err
}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

// completeTargets offers the terminals' ids and, once a word is begun, whatever else it could become.
func completeTargets(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	words, directive := completeTerminals(cmd, args, word)
	if word == "" {
		return words, directive
	}
	offered := map[string]bool{}
	offer := func(target, description string) {
		if strings.HasPrefix(target, word) && plain.Printable(target) == target && !offered[target] {
			words, offered[target] = append(words, suggestion(target, description)), true
		}
	}
	for _, session := range lookUp(cmd, fetchSessions) {
		offer(session.ID, session.Name)
		offer(session.Name, session.ID)
		for _, tab := range session.Tabs {
			byNumber, byName := session.Name+":"+strconv.Itoa(tab.Number), session.Name+":"+tab.Name
			offer(tab.ID, tab.Name)
			offer(byNumber, tab.Name)
			offer(byName, tab.ID)
			for i, p := range tab.Panes {
				offer(p.Name, p.Terminal)
				for _, path := range []string{byNumber, byName} {
					if strings.HasPrefix(word, path+".") { // sooner, they would keep a tab from being completed
						offer(path+"."+strconv.Itoa(i+1), p.Terminal)
					}
				}
			}
		}
		for _, p := range session.HiddenFloats {
			offer(p.Name, p.Terminal)
		}
	}
	return words, directive
}
