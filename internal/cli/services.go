package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/proto"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "up [SERVICE...] [flags]", group: groupProjects, args: []string{"[SERVICE...]"}, json: true, complete: completeServices,
		short: "Start a project's services in order, and wait until they are ready",
		long: `Start the services of the project's berth.toml that are not running, each once those that it
comes after are ready, and return when all are. One that has changed in the file is started again.

    [service.api]
    run = "uvicorn app:app --port $PORT"
    port = true
    after = ["db"]
    ready = { http = "http://127.0.0.1:$PORT/health" }

Then open the tabs that the file describes. Without a berth.toml, a Procfile is used.
If a service exits or is not ready in time, its last lines are shown and the exit code is 1.
Ctrl-C only stops the waiting.`,
		example: "berth up\nberth up api --json",
		define:  onProject(changeServices(client.Project.Up)),
	})
	register(command{
		use: "down [SERVICE...] [flags]", group: groupProjects, args: []string{"[SERVICE...]"}, json: true, complete: completeServices,
		short: "Stop a project's services, in reverse order",
		long: `Stop services, each after those that come after it, and close their terminals. A service is
interrupted as by Ctrl-C, and killed if it is still there 3 s later. So is what it has left running.`,
		example: "berth down",
		define:  onProject(changeServices(client.Project.Down)),
	})
	register(command{
		use: "restart SERVICE... [flags]", group: groupProjects, args: []string{"SERVICE..."}, json: true, complete: completeServices,
		short:   "Start a service again, and wait until it is ready",
		long:    "Stop a service and start it again as the last 'berth up' defined it. Those that come after it go on.",
		example: "berth restart api",
		define:  onProject(changeServices(client.Project.Restart)),
	})
	register(command{
		use: "ps [flags]", group: groupProjects, json: true,
		short:   "List a project's services",
		long:    "List the project's services. The state of each is waiting, starting, ready, done, failed or stopped.",
		example: `berth ps --json | jq '.[] | select(.name == "api").port'`,
		define: onProject(func(ctx context.Context, in *invocation, p client.Project) error {
			all, err := p.Named(ctx, nil)
			if err != nil {
				return err
			}
			return printServices(in, all)
		}),
	})
}

type projectAction func(ctx context.Context, in *invocation, p client.Project) error

// onProject gives a command --cwd, and its action that directory's project.
func onProject(do projectAction) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		var dir store.Text
		cwdFlag(flags, &dir, "a `DIR` in the project")
		return func(ctx context.Context, in *invocation) error {
			p, err := in.project(dir)
			if err != nil {
				return err
			}
			return do(ctx, in, p)
		}
	}
}

func (in *invocation) project(dir store.Text) (client.Project, error) {
	c, err := in.client()
	if err != nil {
		return client.Project{}, err
	}
	return c.Project(dir)
}

// changeServices shows the progress of a request on stderr, and its result on stdout.
func changeServices(change func(client.Project, context.Context, []string) (proto.ServicesReply, error)) projectAction {
	return func(ctx context.Context, in *invocation, p client.Project) error {
		began, first := time.Now(), map[string]bool{}
		p.OnChange = func(s proto.Service) {
			// What a service was already is no progress.
			if !in.json && (first[s.Name] || s.State == proto.ServiceStarting) {
				verb := "is"
				if s.State == proto.ServiceFailed {
					verb = "has"
				}
				fmt.Fprintf(os.Stderr, "%5.1fs  %s %s %s\n", time.Since(began).Seconds(), s.Name, verb, s.State)
			}
			first[s.Name] = true
		}
		reply, err := change(p, ctx, in.args)
		switch {
		case err != nil:
			return err
		case reply.Setback == nil && (in.json || in.cmd.Name() != "down"):
			return printServices(in, reply.Services)
		case reply.Setback == nil:
			return nil
		case in.json:
			return cmp.Or(printJSON(reply.Setback), error(exitStatus(exitFailure)))
		case reply.Setback.Output != "":
			fmt.Fprint(os.Stderr, printableLines(prefixLines(reply.Setback.Service+" | ", reply.Setback.Output)))
		}
		return reply.Setback.Err()
	}
}

func printServices(in *invocation, all []proto.Service) error {
	if in.json {
		return printJSONList(all)
	}
	number := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	rows := [][]string{{"SERVICE", "STATE", "PORT", "TERMINAL", "RUN", "RESTARTS", "EXIT"}}
	for _, s := range all {
		rows = append(rows, []string{s.Name, string(s.State), number(s.Port), s.Terminal, s.Run, strconv.Itoa(s.Restarts), number(s.ExitCode)})
	}
	return printTable(rows)
}

func completeServices(cmd *cobra.Command, args []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, s := range lookUp(cmd, func(ctx context.Context, in *invocation) ([]proto.Service, error) {
		p, err := in.project(store.Text(directoryOf(cmd)))
		if err != nil {
			return nil, err
		}
		return p.Named(ctx, nil)
	}) {
		if !slices.Contains(args, s.Name) {
			words = append(words, suggestion(s.Name, string(s.State)))
		}
	}
	return words, listedInOrder
}
