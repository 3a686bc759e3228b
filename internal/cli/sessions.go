package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	actions "berth/internal/command"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "sessions [--json]", group: groupTerminals, json: true,
		short:   "List the sessions",
		long:    "List the sessions, each with its root directory and that one's git branch. 'berth --session NAME' goes to one.",
		example: "berth sessions --json | jq -r '.[].name'",
		do:      listSessions,
	})
}

func listSessions(ctx context.Context, in *invocation) error {
	sessions, err := call(ctx, in, proto.ListSessions, proto.None{})
	if fault.Is(err, fault.NoServer) {
		sessions, err = []proto.Session{}, nil
	}
	switch {
	case err != nil:
		return err
	case in.json:
		return printJSON(sessions)
	}
	rows := [][]string{{"ID", "NAME", "TABS", "CLIENTS", "BRANCH", "ROOT"}}
	for _, s := range sessions {
		rows = append(rows, []string{s.ID, shorten(s.Name, commandWidth), strconv.Itoa(s.Tabs), strconv.Itoa(s.Clients), s.Branch, tilde(s.Root)})
	}
	return printTable(rows)
}

func sessionFlag(flags *pflag.FlagSet, value *store.Text, usage string) {
	flags.Var(&parsedFlag{complete: completeSessions, parse: func(text string) error {
		*value = store.Text(text)
		_, err := actions.ParseSessionName(text)
		return err
	}}, "session", usage)
}

func completeSessions(cmd *cobra.Command, _ []string, word string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, session := range lookUp(cmd, fetchSessions) {
		if strings.HasPrefix(session.Name, word) && plain.Printable(session.Name) == session.Name {
			words = append(words, suggestion(session.Name, tilde(session.Root)))
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
