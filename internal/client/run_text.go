package client

import (
	"context"
	"strconv"
	"strings"
	"syscall"

	"berth/internal/proto"
)

// IsRunID reports whether a word has the form of a run's id, such as r3.
func IsRunID(word string) bool {
	digits, found := strings.CutPrefix(word, "r")
	_, err := strconv.ParseUint(digits, 10, 64)
	return found && err == nil
}

// WaitRunText waits for a text in a run's output, through any change of server.
func (c *Client) WaitRunText(ctx context.Context, request proto.RunTextRequest) (proto.RunText, error) {
	if _, err := proto.CompileText(request.Pattern); err != nil {
		return proto.RunText{}, err
	}
	request.Inside = c.Inside()
	request.Inside.Group = syscall.Getpgrp()
	heedful, warned := c.heeding()
	reply, err := Call(ctx, heedful, proto.WaitRunText, request)
	reply.Run.Warnings = warned.with(reply.Run.Warnings)
	return reply, err
}
