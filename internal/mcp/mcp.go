// Package mcp owns berth's tools for coding agents: a Model Context Protocol server that is one
// more client of berth's server and keeps no state of its own.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/version"
)

const (
	// defaultWait lets a call return within 50 s. Clients built on the TypeScript SDK cancel one
	// after 60 s, which would end its command.
	defaultWait = 48 * time.Second
	// maxSeconds keeps a number of seconds within what a duration holds.
	maxSeconds = 1e9
	// heartbeat is how often a waiting call says that it is alive, for clients that time out.
	heartbeat = 10 * time.Second
)

const instructions = `berth runs commands in terminals that stay open, which the user can watch and take over.
Each terminal belongs to a directory and its environment (a venv, conda and the like, found and activated by itself).
Use run for every command: it gives the true exit code and never types into a program that the user has open.
If run returns before the command is over, go on with wait, send or cancel, as its "next" field says; do not run the command again.
Use send and capture only for interactive programs.
Unless run is given cwd, commands run in %s. If that is not the project that you work on, always pass cwd.`

// tools are the handlers.
type tools struct{ client *client.Client }

// Serve speaks the protocol on stdin and stdout until the other side hangs up.
func Serve(ctx context.Context, c *client.Client) error {
	here := "a directory that is gone"
	if dir, err := syscall.Getwd(); err == nil {
		here = strconv.Quote(dir)
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "berth", Version: version.String()},
		&sdk.ServerOptions{Instructions: fmt.Sprintf(instructions, here)})
	t := tools{c}
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	ends := &sdk.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)}
	add(server, &sdk.Tool{Name: "run", Title: "Run a command", Description: runDescription}, t.run)
	add(server, &sdk.Tool{Name: "wait", Title: "Wait for a run, a text or a status", Description: waitDescription, Annotations: reads}, t.wait)
	add(server, &sdk.Tool{Name: "send", Title: "Type into a terminal", Description: sendDescription}, t.send)
	add(server, &sdk.Tool{Name: "capture", Title: "Read a terminal's screen", Description: captureDescription, Annotations: reads}, t.capture)
	add(server, &sdk.Tool{Name: "list", Title: "List terminals and runs", Description: listDescription, Annotations: reads}, t.list)
	add(server, &sdk.Tool{Name: "tree", Title: "List sessions, tabs and panes", Description: treeDescription, Annotations: reads}, t.tree)
	add(server, &sdk.Tool{Name: "do", Title: "Arrange tabs and panes", Description: doDescription()}, t.do)
	add(server, &sdk.Tool{Name: "cancel", Title: "Cancel a run", Description: cancelDescription, Annotations: ends}, t.cancel)
	add(server, &sdk.Tool{Name: "close", Title: "Close a terminal", Description: closeDescription, Annotations: ends}, t.close)
	t.addServiceTools(server, reads, ends)
	// A signal ends the session as a hang-up does, so that the calls in progress cancel their commands.
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	input, feed := io.Pipe()
	wire := newWire(os.Stdout)
	go func() { feed.CloseWithError(wire.forward(feed, os.Stdin)) }()
	context.AfterFunc(signalled, func() {
		stop()
		_ = feed.Close()
	})
	if err := server.Run(ctx, &sdk.IOTransport{Reader: input, Writer: wire, MaxLineLength: -1}); err != nil {
		return fmt.Errorf("the MCP session on stdin and stdout broke off: %w", err)
	}
	return nil
}

// failer is a result that can stand for a failure of berth's, as opposed to one of the command's.
type failer interface{ failed() bool }

// add registers a tool, and gives its failures the form that a model can act on.
func add[In, Out any](server *sdk.Server, tool *sdk.Tool, do func(context.Context, In) (Out, error)) {
	// If there is no schema, AddTool infers it again and reports why.
	if schema, err := jsonschema.For[In](nil); err == nil {
		for _, property := range schema.Properties {
			// An optional argument is left out, not null: some models' APIs refuse a list of types.
			if len(property.Types) == 2 && property.Types[0] == "null" {
				property.Type, property.Types = property.Types[1], nil
			}
		}
		tool.InputSchema = schema
	}
	sdk.AddTool(server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		defer keepAlive(ctx, request)()
		out, err := do(ctx, in)
		if failure := fault.From(err); failure != nil {
			text := fmt.Sprintf("%s (%s)", abridged(failure.Message, maxMessage), failure.Code)
			if failure.Hint != "" {
				text += "\n" + abridged(failure.Hint, maxMessage)
			}
			return nil, out, errors.New(text)
		}
		result, err := resultOf(out)
		report, ok := any(out).(failer)
		result.IsError = ok && report.failed()
		return result, out, err
	})
}

// keepAlive reports progress, if the caller asked for it, until stop.
func keepAlive(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	ctx, stop = context.WithCancel(ctx)
	if token == nil {
		return stop
	}
	go func() {
		for waited := heartbeat; ; waited += heartbeat {
			select {
			case <-ctx.Done():
				return
			case <-time.After(heartbeat):
				// A client that is gone ends the call by itself.
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: waited.Seconds()})
			}
		}
	}()
	return stop
}

// seconds reads an optional argument.
func seconds(name string, value *float64, otherwise time.Duration) (time.Duration, error) {
	if value == nil {
		return otherwise, nil
	}
	if *value < 0 || *value > maxSeconds {
		return 0, fault.New(fault.Usage, "%s: %v is not a number of seconds to wait", name, *value)
	}
	return time.Duration(*value * float64(time.Second)), nil
}
