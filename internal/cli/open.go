package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "open [flags]", group: groupTerminals, json: true,
		short: "Open a project's terminal and print its id",
		long: `Print the id of the terminal that owns an environment, a directory and a name, once its shell
is ready. The terminal is created if there is none.`,
		example: `berth open --cwd app --show
berth open --name logs --split down`,
		define: defineOpen,
	})
}

func defineOpen(flags *pflag.FlagSet) action {
	var keyFlags keyFlags
	keyFlags.define(flags)
	placement := placementFlags(flags)
	fresh := flags.Bool("new", false, "make a fresh owner, and leave the old one open")
	keep := flags.Bool("keep", false, "never close it for being idle")
	return func(ctx context.Context, in *invocation) error {
		key, err := keyFlags.key()
		if err != nil {
			return err
		}
		c, err := in.client()
		if err != nil {
			return err
		}
		op := proto.Open
		op.Repeatable = !*fresh
		opened, err := client.Call(ctx, c, op, proto.OpenRequest{Key: key, Placement: *placement, Inside: c.Inside(), New: *fresh, Keep: *keep})
		if err != nil {
			return err
		}
		if in.json {
			opened.Terminal = opened.Public()
			return printJSON(opened)
		}
		_, err = fmt.Println(opened.ID)
		return err
	}
}
