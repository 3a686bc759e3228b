package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "close (TERMINAL... | --idle DURATION | --all)", group: groupTerminals,
		args: []string{"[TERMINAL...]"}, json: true, complete: completeTargets,
		short: "Close terminals and end their processes",
		long: `Close terminals, and return once their processes are gone. Their runs are cancelled.
--idle and --all print the ids of those they closed. A terminal is given by any target
that names one: a tab or a session is refused.

--idle spares a terminal that a person has typed in or is looking at, and one in which
anything runs.`,
		example: `berth close t2 api
berth close --idle 10m`,
		define: defineClose,
	})
}

func defineClose(flags *pflag.FlagSet) action {
	idle := durationFlag(flags, "idle", "close the terminals that have been idle for this `DURATION`")
	all := flags.Bool("all", false, "close every terminal")
	return func(ctx context.Context, in *invocation) error {
		request := proto.CloseRequest{All: *all}
		if flags.Changed("idle") {
			request.Idle = idle
		}
		named := len(in.args) > 0
		if named == (*all || request.Idle != nil) || *all && request.Idle != nil {
			return usageError("'berth close' needs exactly one of TERMINAL..., --idle and --all")
		}
		c, err := in.client()
		if err != nil {
			return err
		}
		if request.Terminals, err = c.TerminalsToClose(ctx, in.args...); err != nil {
			return err
		}
		closed, err := client.Call(ctx, c, proto.Close, request)
		switch {
		case err != nil && (named || !fault.Is(err, fault.NoServer)):
			return err
		case in.json:
			return printJSON(append([]string{}, closed...))
		case named:
			return nil
		}
		for _, id := range closed {
			if _, err := fmt.Println(id); err != nil {
				return err
			}
		}
		return nil
	}
}
