package client

import (
	"context"
	"syscall"

	"berth/internal/limits"
	"berth/internal/proto"
	"berth/internal/store"
)

// Do has an action done, with its arguments by name. With start it starts a server if none runs.
func (c *Client) Do(ctx context.Context, action string, args map[string]string, start bool) (proto.DoReply, error) {
	dir, _ := syscall.Getwd() // only a relative path needs it, and says so
	request := proto.DoRequest{
		Action: action, Args: map[string]store.Text{}, CallerDir: store.Text(dir), Vars: store.Texts(limits.Environ()), Inside: c.Inside(),
	}
	for name, text := range args {
		request.Args[name] = store.Text(text)
	}
	op := proto.Do
	op.Starts = start
	return Call(ctx, c, op, request)
}
