package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/jobs"
	"berth/internal/proto"
	"berth/internal/store"
)

func jobAddCommand() command {
	return command{
		use:  "add NAME (--every DURATION | --cron EXPR | --at TIME) [flags] (-- CMD [ARG...] | -c LINE)",
		args: []string{"NAME", "[CMD...]"}, json: true, complete: completeProgram,
		short: "Add a job",
		long: `Add a job. Its directory, its environment and your present variables are fixed now.

EXPR is minute, hour, day of month, month and day of week, or @hourly, @daily, @weekly, @monthly
or @yearly. TIME is 17:30, '2030-01-31 09:00', 2030-01-31T09:00:00Z, +90m or now.`,
		example: `berth job add fetch --every 15m -- git fetch
berth job add report --cron '30 8 * * mon-fri' --tz Europe/Berlin -c 'make report | tail'
berth job add deploy --at 23:00 --timeout 2h -- ./deploy.sh`,
		define: defineJobAdd,
	}
}

// scheduleFlags are the flags that say when a job runs.
type scheduleFlags struct {
	every                 *time.Duration
	cron, at, start, zone string
}

func defineJobAdd(flags *pflag.FlagSet) action {
	var when scheduleFlags
	var keys keyFlags
	var command commandFlags
	when.every = durationFlag(flags, "every", "run at intervals of this `DURATION`")
	flags.StringVar(&when.cron, "cron", "", "run whenever this five-field `EXPR` matches")
	flags.StringVar(&when.at, "at", "", "run once, at this `TIME`")
	flags.StringVar(&when.start, "start", "", "with --every, run first at this `TIME` (default: after one interval)")
	textFlag(flags, &when.zone, "tz", "the time `ZONE` of EXPR and TIME (default: yours)", completeZones)
	command.define(flags)
	keys.define(flags)
	placement := placementFlags(flags)
	flags.Lookup("name").Usage = "the `NAME` of the job's own terminal (default: job: and the job's name)"
	unfit := []string{"show", "split", "session"}
	for _, name := range unfit {
		flags.Lookup(name).Hidden = true
	}
	setVars := flags.StringArrayP("set", "e", nil, "set `VAR=VALUE` for the command; may be repeated")
	timeout := durationFlag(flags, "timeout", "interrupt, then kill, a run after this `DURATION`; 0 for never (default 1h)")
	return func(ctx context.Context, in *invocation) error {
		for _, name := range unfit {
			if flags.Changed(name) {
				return usageError("--%s does not go with a job, which has a tab of its own", name)
			}
		}
		if dash := in.cmd.ArgsLenAtDash(); dash == 0 {
			return usageError("'berth job add' needs NAME before --")
		} else if dash > 1 || dash < 0 && len(in.args) > 1 {
			return usageError("'berth job add' does not expect the argument %q", in.args[1]).
				WithHint("Put -- before the command, and quotes around a cron expression.")
		}
		if !flags.Changed("timeout") {
			*timeout = jobs.DefaultTimeout
		}
		schedule, scheduleErr := when.schedule(flags)
		argv, line, commandErr := command.command(in)
		key, keyErr := keys.key()
		if err := cmp.Or(jobs.CheckName(in.args[0]), scheduleErr, commandErr, checkVars(*setVars), keyErr); err != nil {
			return err
		}
		c, err := in.client()
		if err != nil {
			return err
		}
		job, err := client.Call(ctx, c, proto.JobAdd, proto.JobAddRequest{
			Name: store.Text(in.args[0]), Key: key, Placement: *placement, Token: rand.Text(),
			Every: schedule.Every, Cron: schedule.Cron, At: schedule.At, Zone: schedule.Zone,
			Argv: argv, Line: line, SetVars: store.Texts(*setVars), Timeout: *timeout,
		})
		switch {
		case fault.Is(err, fault.BadDirectory):
			err = fmt.Errorf("--cwd: %w", err)
		case fault.Is(err, fault.BadEnvironment):
			err = fmt.Errorf("--env: %w", err)
		case err != nil:
		case in.json:
			err = printJSON(job.Public())
		case job.Next != nil:
			_, err = fmt.Printf("%s runs first at %s\n", job.Name, jobTime(*job.Next))
		}
		return err
	}
}

func (f *scheduleFlags) schedule(flags *pflag.FlagSet) (s jobs.Schedule, err error) {
	every, cron, at := flags.Changed("every"), flags.Changed("cron"), flags.Changed("at")
	switch {
	case every && (cron || at), !every && cron == at:
		return s, usageError("a job needs exactly one of --every, --cron and --at")
	case flags.Changed("start") && !every:
		return s, usageError("--start goes only with --every")
	case every && f.zone != "" && !flags.Changed("start"):
		return s, usageError("--tz goes with --cron, --at or --start: an interval is the same in every zone")
	case cron:
		s.Cron, s.Zone = jobs.SplitCron(f.cron)
		if s.Cron == "" {
			return s, usageError("--cron: the expression is empty")
		}
		if s.Zone != "" && f.zone != "" && s.Zone != f.zone {
			return s, usageError("--tz: %q is not the zone that the expression names, %q", f.zone, s.Zone)
		}
		s.Zone = cmp.Or(s.Zone, f.zone)
		if s.Zone == "" {
			if s.Zone, err = callersZone(); err != nil {
				return s, err
			}
		}
		return s, s.Check()
	case at:
		s.At, err = f.time("at", f.at)
		return s, err
	case flags.Changed("start"):
		s.At, err = f.time("start", f.start)
	}
	s.Every = *f.every
	return s, cmp.Or(jobs.CheckInterval(s.Every), err)
}

func (f *scheduleFlags) time(flag, text string) (at time.Time, err error) {
	name := f.zone
	if relative := text == "now" || strings.HasPrefix(text, "+"); name == "" && !relative {
		if name, err = callersZone(); err != nil {
			return at, err
		}
	}
	zone, err := jobs.LoadZone(name)
	if err != nil {
		return at, err
	}
	if at, err = jobs.ParseTime(text, time.Now().Round(0).In(zone)); err != nil {
		return at, fmt.Errorf("--%s: %w", flag, err)
	}
	return at, nil
}

// callersZone is the zone that $TZ names, or empty for the machine's. One that cannot be told is
// refused, since a guess would run the job at the wrong hour.
func callersZone() (string, error) {
	value, set := os.LookupEnv("TZ")
	name := strings.TrimPrefix(value, ":")
	switch {
	case !set, name == "/etc/localtime":
		return "", nil
	case name == "", name == "UTC0":
		return "UTC", nil
	}
	if _, zone, isPath := strings.Cut(name, "/zoneinfo/"); isPath {
		name = zone
	}
	if _, err := jobs.LoadZone(name); err != nil {
		return "", usageError("--tz: it is needed, since $TZ is %q and not the name of a zone", value).
			WithHint("Give one such as --tz Europe/Berlin or --tz UTC.")
	}
	return name, nil
}
