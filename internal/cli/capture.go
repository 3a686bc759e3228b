package cli

import (
	"context"
	"os"

	"github.com/spf13/pflag"

	"berth/internal/proto"
)

func init() {
	register(command{
		use: "capture TARGET [flags]", group: groupScripts,
		args: []string{"TARGET"}, json: true, complete: firstOnly(completeTargets),
		short:   "Print a terminal's screen",
		long:    "Print what a terminal shows, a row per line.",
		example: "berth capture t1 --scrollback | grep -n FAIL",
		define:  defineCapture,
	})
}

// captureReport is the JSON of `berth capture`.
type captureReport struct {
	Terminal string `json:"terminal"`
	Text     string `json:"text"`
}

func defineCapture(flags *pflag.FlagSet) action {
	var request proto.CaptureRequest
	flags.BoolVar(&request.Scrollback, "scrollback", false, "print the history too, and join wrapped rows")
	flags.BoolVar(&request.ANSI, "ansi", false, "keep colours and styles, as escape sequences")
	return func(ctx context.Context, in *invocation) (err error) {
		if request.Terminal, err = in.terminal(ctx, in.args[0]); err != nil {
			return err
		}
		text, err := call(ctx, in, proto.Capture, request)
		if err != nil {
			return err
		}
		if in.json {
			return printJSON(captureReport{request.Terminal, string(text)})
		}
		_, err = os.Stdout.Write(text)
		return err
	}
}
