package cli

import (
	"context"

	"github.com/spf13/cobra"

	"berth/internal/client"
	"berth/internal/daemon"
	"berth/internal/proto"
	"berth/internal/server"
)

// invocation is one use of a command.
type invocation struct {
	cmd  *cobra.Command
	args []string
	json bool
}

// paths finds the server that the command line and the variables name.
func (in *invocation) paths() (daemon.Paths, error) {
	return daemon.Find(in.cmd.Flag("server").Value.String())
}

func (in *invocation) client() (*client.Client, error) {
	paths, err := in.paths()
	if err != nil {
		return nil, err
	}
	c := client.New(paths)
	c.OnRemark = func(text string) { remark("%s", text) }
	// A key that is bad starts no server.
	c.BeforeStart = func(_ context.Context, key proto.Key) error { return server.CheckKey(paths, key) }
	return c, nil
}

// terminal returns the id of the terminal that a target names or stands for.
func (in *invocation) terminal(ctx context.Context, target string) (string, error) {
	c, err := in.client()
	if err != nil {
		return "", err
	}
	return c.Terminal(ctx, target)
}

// past opens the record of runs, for when no server is there to ask, and names any loss in it.
func (in *invocation) past() (server.Past, error) {
	paths, err := in.paths()
	if err != nil {
		return server.Past{}, err
	}
	past, err := server.OpenPast(paths)
	if err != nil {
		return server.Past{}, err
	}
	for _, notice := range past.Notices() {
		remark("%s", notice)
	}
	return past, nil
}

// call makes one request of the invocation's server, and prints the remarks that come with it.
func call[Request, Reply any](ctx context.Context, in *invocation, op proto.Op[Request, Reply], request Request) (Reply, error) {
	c, err := in.client()
	if err != nil {
		var none Reply
		return none, err
	}
	return client.Call(ctx, c, op, request)
}
