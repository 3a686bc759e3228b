package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
)

const upDescription = `Start the services of a project's berth.toml (databases, servers, watchers) that are not running, in order, and return when they are ready, with their ports. Calling it again is harmless, and starts again only what has changed in the file. If a service fails, the result has its name, exit code and last lines. The project's runs get each port as NAME_PORT.`

// addServiceTools registers the tools for a project's services.
func (t tools) addServiceTools(server *sdk.Server, reads, ends *sdk.ToolAnnotations) {
	add(server, &sdk.Tool{Name: "up", Title: "Start a project's services", Description: upDescription}, t.changeServices(client.Project.Up))
	add(server, &sdk.Tool{
		Name: "down", Title: "Stop a project's services", Annotations: ends,
		Description: "Stop a project's services in reverse order, close their terminals and end all their processes.",
	}, t.changeServices(client.Project.Down))
	add(server, &sdk.Tool{
		Name: "restart", Title: "Restart services",
		Description: "Start the named services again, as after a change of their code, and return when they are ready. After a change of berth.toml, use up.",
	}, t.changeServices(func(p client.Project, ctx context.Context, names []string) (proto.ServicesReply, error) {
		if len(names) == 0 {
			return proto.ServicesReply{}, fault.New(fault.Usage, "services: name those to restart")
		}
		return p.Restart(ctx, names)
	}))
	add(server, &sdk.Tool{
		Name: "ps", Title: "List a project's services", Annotations: reads,
		Description: "List a project's services, each with its state (waiting, starting, ready, done, failed or stopped), port, terminal and run.",
	}, t.ps)
	add(server, &sdk.Tool{
		Name: "logs", Title: "Read services' output", Annotations: reads,
		Description: "Read the end of what each service has printed, across its restarts. To wait for a line or to get only new output, call wait with the run that ps gives.",
	}, t.logs)
}

type projectInput struct {
	Cwd      string   `json:"cwd,omitempty" jsonschema:"a directory in the project; default: the one that this server's instructions name"`
	Services []string `json:"services,omitempty" jsonschema:"names of services; default: all"`
}

type changeServicesInput struct {
	projectInput
	WaitSeconds *float64 `json:"wait_seconds,omitempty" jsonschema:"stop waiting after this long and let it go on; default 48"`
}

type servicesReport struct {
	Services []proto.Service `json:"services"`
	Failed   *proto.Setback  `json:"failed,omitempty" jsonschema:"the service that did not come up, with its last lines"`
	Next     string          `json:"next,omitempty" jsonschema:"what can be done now"`
}

func (r servicesReport) failed() bool { return r.Failed != nil }

func reportServices(list []proto.Service) servicesReport {
	return servicesReport{Services: append([]proto.Service{}, list...)}
}

func (t tools) changeServices(change func(client.Project, context.Context, []string) (proto.ServicesReply, error),
) func(context.Context, changeServicesInput) (servicesReport, error) {
	return func(ctx context.Context, in changeServicesInput) (servicesReport, error) {
		patience, waitErr := seconds("wait_seconds", in.WaitSeconds, defaultWait)
		p, err := t.client.Project(store.Text(in.Cwd))
		if err := cmp.Or(waitErr, err); err != nil {
			return servicesReport{}, err
		}
		// The time starts with the first news, which says that the server has taken the request.
		waiting, stop := context.WithCancel(ctx)
		defer stop()
		start := sync.OnceFunc(func() { time.AfterFunc(patience, stop) })
		p.OnChange = func(proto.Service) { start() }
		reply, err := change(p, waiting, in.Services)
		if errors.Is(err, context.Canceled) && ctx.Err() == nil {
			report, err := t.ps(ctx, projectInput{Cwd: in.Cwd})
			report.Next = "It is still going on. Call ps to see how far it has come."
			return report, err
		}
		report := reportServices(reply.Services)
		report.Failed = reply.Setback
		return report, err
	}
}

func (t tools) ps(ctx context.Context, in projectInput) (servicesReport, error) {
	p, err := t.client.Project(store.Text(in.Cwd))
	if err != nil {
		return servicesReport{}, err
	}
	list, err := p.Named(ctx, in.Services)
	return reportServices(list), err
}

type logsInput struct {
	projectInput
	MaxOutput int `json:"max_output,omitempty" jsonschema:"the bytes that the services share; default: what keeps the result under 50,000 characters"`
}

type logsReport struct {
	Logs []serviceLog `json:"logs"`
}

type serviceLog struct {
	Service   string `json:"service"`
	Output    string `json:"output"`
	Truncated bool   `json:"truncated,omitempty" jsonschema:"the start is left out"`
}

func (t tools) logs(ctx context.Context, in logsInput) (logsReport, error) {
	limit, limitErr := outputLimit(in.MaxOutput)
	p, err := t.client.Project(store.Text(in.Cwd))
	if err := cmp.Or(limitErr, err); err != nil {
		return logsReport{}, err
	}
	named, err := p.Named(ctx, in.Services)
	if err != nil {
		return logsReport{}, err
	}
	texts := map[string]string{}
	// One byte more than fits tells that there is more.
	err = p.Logs(ctx, named, false, int64(limit.bytes())+1, func(lines proto.LogLines) error {
		texts[lines.Service] += strings.TrimSuffix(string(lines.Text), "\n") + "\n"
		return nil
	})
	return fit(limit, func(room int) logsReport {
		report := logsReport{Logs: []serviceLog{}}
		for _, s := range named {
			text, truncated := lastBytes(texts[s.Name], room/max(len(texts), 1))
			report.Logs = append(report.Logs, serviceLog{s.Name, *readable(text), truncated})
		}
		return report
	}), err
}
