package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	actions "berth/internal/command"
	"berth/internal/config"
	"berth/keymap"
)

func init() {
	register(command{
		use: "keys [--json]", group: groupSetup, json: true,
		short: "List the keys and the actions",
		long: `List every action with its keys, as your config has them. The second column is the
action's name in the config.`,
		example: "berth keys | grep split",
		do:      printKeys,
	})
}

// keyReport is an element of the JSON of `berth keys`.
type keyReport struct {
	Section string   `json:"section"`
	Keys    []string `json:"keys"`
	Action  string   `json:"action"`
	Command string   `json:"command"`
	Help    string   `json:"help"`
}

func printKeys(_ context.Context, in *invocation) error {
	paths, err := in.paths()
	if err != nil {
		return err
	}
	settings, err := config.Load(paths.Config)
	if err != nil {
		complain(err)
	}
	reports := describeKeys(settings.Keymap, settings.CopyMap(os.Environ()))
	if in.json {
		return printJSON(reports)
	}
	rows := [][]string{{"KEYS", "ACTION", "WHERE", "WHAT IT DOES"}}
	for _, report := range reports {
		keys := strings.Join(report.Keys, "  ")
		if keys == "" {
			keys = "(none)" // the table's own mark for nothing, "-", is a key
		}
		rows = append(rows, []string{keys, report.Action, strings.ToLower(report.Section), report.Help})
	}
	return printTable(rows)
}

func describeKeys(keys *keymap.Map, copyKeys keymap.CopyMap) []keyReport {
	var reports []keyReport
	for _, entry := range actions.Entries(keys) {
		strokes := append([]string{}, keys.Strokes(entry)...)
		reports = append(reports, keyReport{entry.Section, strokes, cmp.Or(entry.Do, entry.Action.String()), entry.Command, entry.Help})
	}
	for _, action := range keymap.CopyActions() {
		strokes := []string{}
		for _, key := range copyKeys.Keys(action) {
			strokes = append(strokes, key.String())
		}
		reports = append(reports, keyReport{Section: "Copy mode", Keys: strokes, Action: action.String(), Help: action.Help()})
	}
	return reports
}
