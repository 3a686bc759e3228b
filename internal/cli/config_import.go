package cli

import (
	"context"
	"fmt"
	"os"

	"berth/internal/fault"
	"berth/internal/tmux"
	"berth/internal/tmux/confimport"
)

func importConfig(_ context.Context, in *invocation) error {
	path := tmux.ConfPath(os.Getenv)
	if len(in.args) > 0 {
		path = in.args[0]
	} else if path == "" {
		return fault.New(fault.BadConfig, "there is no ~/.tmux.conf or ~/.config/tmux/tmux.conf").WithHint("Name the file: berth config import FILE")
	}
	text, err := confimport.Convert(path, os.Getenv)
	if err != nil {
		return fault.New(fault.BadConfig, "%v", err)
	}
	_, err = fmt.Print(text)
	return err
}
