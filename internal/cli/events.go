package cli

import (
	"context"

	"berth/internal/proto"
)

func init() {
	register(command{
		use: "events", group: groupScripts, json: true,
		short: "Print what happens to terminals, runs and tabs, as lines of JSON",
		long: `Print a line of JSON for everything that happens to a terminal, a run, a tab, a session or a client,
until the server stops. The first event is "listening".
A reader that falls behind delays nobody, and gets a "missed".`,
		example: `berth events | jq -c 'select(.event == "run_finished")'`,
		do:      printEvents,
	})
}

func printEvents(ctx context.Context, in *invocation) error {
	c, err := in.client()
	if err != nil {
		return err
	}
	return c.Events(ctx, func(event proto.Event) error { return printJSON(event.Public()) })
}
