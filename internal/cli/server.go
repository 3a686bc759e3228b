package cli

import (
	"context"

	"github.com/spf13/pflag"

	"berth/internal/daemon"
	"berth/internal/server"
)

func init() {
	register(command{
		use: "server", group: groupServer,
		short: "Run the server in the foreground",
		long: `Run the server in the foreground, for a service manager or a container. Otherwise there is no
need: 'berth', 'berth run', 'berth open' and 'berth job add' start one in the background.

SIGTERM or Ctrl-C saves the tabs, closes the terminals and exits; the next server restores them.`,
		example: "berth server",
		define: func(flags *pflag.FlagSet) action {
			inherit := flags.Bool("inherit", false, "take over the descriptors that berth started this process with")
			_ = flags.MarkHidden("inherit")
			return func(_ context.Context, in *invocation) error {
				owner, err := takeOwnership(in, *inherit)
				if err != nil {
					return err
				}
				return server.Run(owner)
			}
		},
	})
	register(command{
		use: "keeper", hidden: true,
		short: "Hold the shells while the server restarts",
		do:    func(context.Context, *invocation) error { return daemon.RunKeeper() },
	})
}

func takeOwnership(in *invocation, inherit bool) (*daemon.Ownership, error) {
	if inherit {
		return daemon.Inherit()
	}
	paths, err := in.paths()
	if err != nil {
		return nil, err
	}
	return daemon.Take(paths)
}
