package client

import (
	"context"
	"io"
	"sync"

	"berth/internal/proto"
	"berth/internal/store"
)

// Tmux has the server do a command line of tmux. A control client carries on with the next server.
func (c *Client) Tmux(ctx context.Context, request proto.TmuxRequest, starts bool, stdin io.Reader, stdout io.Writer) (proto.TmuxReply, error) {
	op := proto.Tmux
	op.Starts, op.Repeatable = starts, request.Control
	input := sync.OnceValue(func() <-chan proto.TmuxInput { return readInput(stdin) })
	follow := func(conn *proto.Conn) (proto.TmuxReply, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		words := request.Words
		request.Words = store.Texts([]string{"has-session"}) // what has been done must not be done again
		reply, err := await[proto.TmuxReply](ctx, conn, func(frame proto.Frame) error {
			if frame.Kind == proto.KindOutput {
				data, _, err := frame.Output()
				if err == nil {
					_, err = stdout.Write(data)
				}
				return err
			}
			news, err := proto.Decode[proto.TmuxNews](frame)
			if news.Session != "" {
				request.Words = store.Texts([]string{"attach-session", "-t", news.Session})
			}
			if news.WantsInput {
				go forwardInput(ctx, conn, input())
			}
			return err
		})
		if reply.Again {
			request.Words = words
		}
		return reply, err
	}
	for {
		reply, err := persist(ctx, c, op, &request, follow)
		if err != nil || !reply.Again {
			return reply, err
		}
		if err := c.AwaitStop(ctx, reply.Stopping); err != nil {
			return reply, err
		}
	}
}

// readInput gives the pieces of an input, and is closed at its end.
func readInput(stdin io.Reader) <-chan proto.TmuxInput {
	pieces := make(chan proto.TmuxInput)
	go func() {
		defer close(pieces)
		for {
			data := make([]byte, 64<<10)
			n, err := stdin.Read(data)
			if pieces <- (proto.TmuxInput{Data: data[:n]}); err != nil {
				return
			}
		}
	}()
	return pieces
}

func forwardInput(ctx context.Context, conn *proto.Conn, pieces <-chan proto.TmuxInput) {
	for {
		select {
		case <-ctx.Done():
			return
		case piece, more := <-pieces:
			if piece.End = !more; proto.Send(conn, proto.KindNote, piece) != nil || !more {
				return
			}
		}
	}
}
