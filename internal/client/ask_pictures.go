package client

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/picture"
	"berth/internal/ttyio"
)

// ErrCannotAsk means that there is no terminal whose replies this process may read.
var ErrCannotAsk = errors.New("not in the foreground of a terminal")

// PictureProtocol asks the terminal on stdin and stdout how it would be shown pictures. If ctx ends
// before its last answer, it returns what is known by then, with the context's error.
func PictureProtocol(ctx context.Context) (picture.Protocol, error) {
	outer, err := openOuter()
	if err != nil {
		return 0, ErrCannotAsk
	}
	defer outer.restore(ctx)
	if group, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP); err != nil || group != syscall.Getpgrp() {
		return 0, ErrCannotAsk
	}
	cooked, err := term.MakeRaw(syscall.Stdin)
	if err != nil {
		return 0, ErrCannotAsk
	}
	defer func() { _ = term.Restore(syscall.Stdin, cooked) }() // it fails only for a terminal that is gone
	var protocol picture.Protocol
	err = outer.withFile(func(file *os.File) (err error) {
		defer context.AfterFunc(ctx, func() { _ = file.Close() })()
		protocol, err = askForPictures(outer.features, file)
		return err
	})
	return protocol, errors.Join(err, ctx.Err())
}

func askForPictures(features paint.Features, file *os.File) (picture.Protocol, error) {
	reader := input.NewReader(ttyio.New(file), func() time.Duration { return time.Second })
	return paint.AskForPictures(features, file, func(yield func(string) bool) {
		for reader.Expect(); reader.Expecting(); {
			events, err := reader.Read()
			if err != nil {
				return
			}
			for _, event := range events {
				if reply, is := event.(input.Reply); is && !yield(reply.Raw) {
					return
				}
			}
		}
	})
}
