package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"berth/internal/client"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "logs [SERVICE...] [flags]", group: groupProjects, args: []string{"[SERVICE...]"}, complete: completeServices,
		short: "Print the output of a project's services",
		long: `Print what the services have written, as plain text with each one's name before its lines. That is
the output of a service's latest 20 runs, as far as it is kept. On a terminal the names are coloured,
unless NO_COLOR is set.`,
		example: "berth logs api\nberth logs --follow",
		define: func(flags *pflag.FlagSet) action {
			follow := flags.BoolP("follow", "f", false, "go on printing what comes, across restarts")
			return onProject(func(ctx context.Context, in *invocation, p client.Project) error {
				return printLogs(ctx, p, in.args, *follow)
			})(flags)
		},
	})
}

func printLogs(ctx context.Context, p client.Project, names []string, follow bool) error {
	named, err := p.Named(ctx, names)
	if err != nil {
		return err
	}
	prefixes := logPrefixes(named, term.IsTerminal(syscall.Stdout) && os.Getenv("NO_COLOR") == "")
	return p.Logs(ctx, named, follow, 0, func(lines proto.LogLines) error {
		_, err := os.Stdout.WriteString(prefixLines(prefixes[lines.Service], string(lines.Text)))
		return err
	})
}

// logPrefixes returns, by service, what stands before its lines.
func logPrefixes(services []proto.Service, coloured bool) map[string]string {
	// Red is left out, since it would read as an error.
	colours := []int{36, 33, 32, 35, 34, 96, 93, 92, 95, 94}
	width, prefixes := 0, map[string]string{}
	for _, s := range services {
		width = max(width, len(s.Name))
	}
	for i, s := range services {
		if prefixes[s.Name] = fmt.Sprintf("%-*s | ", width, s.Name); coloured {
			prefixes[s.Name] = fmt.Sprintf("\x1b[%dm%s\x1b[m", colours[i%len(colours)], prefixes[s.Name])
		}
	}
	return prefixes
}

// prefixLines also ends the last line.
func prefixLines(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}
