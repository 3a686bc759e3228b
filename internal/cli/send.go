package cli

import (
	"context"

	"github.com/spf13/pflag"

	"berth/internal/proto"
	"berth/internal/store"
	"berth/keymap"
)

func init() {
	register(command{
		use: "send TARGET [--enter] (TEXT | --keys KEY...)", group: groupScripts,
		args: []string{"TARGET", "[TEXT...]"}, json: true, complete: completeSend,
		short: "Type text or press keys in a terminal",
		long: `Type text into a terminal exactly as it is, whatever program reads it. With --keys, press keys
as that program has asked for them to be sent. Put -- before a text that starts with a dash.`,
		example: `berth send t1 --enter yes
berth send t1 --keys ctrl+c up enter`,
		define: defineSend,
	})
}

func defineSend(flags *pflag.FlagSet) action {
	enter := flags.Bool("enter", false, "press Enter afterwards")
	keys := flags.Bool("keys", false, "read the arguments as keys, such as ctrl+c, up, enter or f5")
	return func(ctx context.Context, in *invocation) error {
		request, words := proto.SendRequest{}, in.args[1:]
		switch {
		case len(words) == 0 && !*enter:
			return usageError("there is nothing to send")
		case *keys:
			request.Keys = words
		case len(words) > 1:
			return usageError("'berth send' takes one text, and got %d", len(words)).WithHint("Put quotes around it, or give --keys.")
		case len(words) == 1:
			request.Text = store.Text(words[0])
		}
		for _, name := range request.Keys {
			if _, err := keymap.ParseKey(name); err != nil {
				return usageError("%v", err)
			}
		}
		if *enter {
			request.Keys = append(request.Keys, "enter")
		}
		var err error
		if request.Terminal, err = in.terminal(ctx, in.args[0]); err != nil {
			return err
		}
		done, err := call(ctx, in, proto.SendInput, request)
		if err == nil && in.json {
			return printJSON(done)
		}
		return err
	}
}
