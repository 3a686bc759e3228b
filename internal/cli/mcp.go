package cli

import (
	"context"

	"berth/internal/mcp"
)

func init() {
	register(command{
		use: "mcp", group: groupScripts,
		short: "Serve berth's tools to a coding agent",
		long: `Speak the Model Context Protocol on stdin and stdout, with the tools run, wait, send, capture,
list, cancel and close for commands, tree and do for tabs and panes, and up, down, restart, ps and
logs for services. An agent starts this command itself; the terminals are those that 'berth' shows.`,
		example: `{"mcpServers": {"berth": {"command": "berth", "args": ["mcp"]}}}`,
		do:      serveMCP,
	})
}

func serveMCP(ctx context.Context, in *invocation) error {
	c, err := in.client()
	if err != nil {
		return err
	}
	return mcp.Serve(ctx, c)
}
