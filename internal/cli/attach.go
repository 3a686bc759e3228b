package cli

import (
	"context"
	"fmt"

	"berth/internal/client"
	"berth/internal/plain"
)

func init() {
	register(command{
		use: "attach [TARGET]", aliases: []string{"a"}, group: groupTerminals,
		args: []string{"[TARGET]"}, complete: firstOnly(completeTargets),
		short: "Show the tabs, without opening anything",
		long: `Show the tabs in this terminal, starting at the one given or else at the one used last.
Inside berth it switches to that tab instead.`,
		example: "berth attach t2",
		do:      func(ctx context.Context, in *invocation) error { return attach(ctx, in, client.AttachOptions{}) },
	})
}

// attach shows the tabs, starting where the options or the command's argument say.
func attach(ctx context.Context, in *invocation, options client.AttachOptions) error {
	c, err := in.client()
	if err != nil {
		return err
	}
	c.OnRemark = nil // the server shows its notices on the screen
	if len(in.args) > 0 {
		if options.Terminal, err = c.Terminal(ctx, in.args[0]); err != nil {
			return err
		}
	}
	farewell, err := c.Attach(ctx, options)
	if farewell != "" {
		fmt.Println(plain.Printable(farewell))
	}
	return err
}
