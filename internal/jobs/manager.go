package jobs

import (
	"cmp"
	"log/slog"
	"slices"

	"golang.org/x/sys/unix"

	"berth/internal/record"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals"
)

// Options are what a server gives its Scheduler.
type Options struct {
	// Dir is the server's state folder.
	Dir     string
	Manager *terminals.Manager
	Log     *slog.Logger
}

// Open reads a server's jobs. The scheduler is paused until Resume. A job in a newer format is
// refused with an error that wraps store.ErrNewer.
func Open(options Options) (*Scheduler, error) {
	return open(options.Dir, unix.LOCK_SH, managerRunner{options.Manager}, wallClock{}, options.Log)
}

// managerRunner runs each job in a dedicated terminal.
type managerRunner struct{ manager *terminals.Manager }

func terminalName(job Job) string { return cmp.Or(string(job.TerminalName), "job:"+job.Name) }

func (j Job) ranIn(id terminals.ID) bool {
	return slices.ContainsFunc(j.History, func(e Entry) bool { return e.Terminal == uint64(id) })
}

func (r managerRunner) submit(job Job, token string) (record.Run, error) {
	spec := terminals.Spec{
		Env: job.Env, EnvChosen: job.EnvChosen, Dir: string(job.Dir), Name: terminalName(job), Vars: store.Strings(job.Vars),
		Size: vt.Size{Cols: job.Cols, Rows: job.Rows},
	}
	if owner, ok := r.manager.Owner(spec); ok && !job.ranIn(owner.ID()) {
		// Someone else opened it under the job's name, and it has their variables.
		opening, err := r.manager.Open(spec, true)
		if err != nil {
			return record.Run{}, err
		}
		defer opening.Release()
	}
	ticket, err := r.manager.Submit(terminals.Request{
		Spec: spec, Argv: store.Strings(job.Argv), Line: string(job.Line), SetVars: store.Strings(job.SetVars),
		Timeout: job.Timeout, NoWait: true, NoPager: true, Job: job.Name, Token: token,
	})
	if err != nil {
		return record.Run{}, err
	}
	return ticket.Run.Record(), nil
}

func (r managerRunner) run(e Entry) (*terminals.Run, bool) {
	if e.Run == 0 {
		runs := r.manager.Runs()
		i := slices.IndexFunc(runs, func(run record.Run) bool { return run.Token == e.Token })
		if i < 0 {
			return nil, false
		}
		e.Run = runs[i].ID
	}
	run, err := r.manager.Run(terminals.RunID(e.Run))
	return run, err == nil && run.Record().Token == e.Token
}

func (r managerRunner) find(e Entry) (record.Run, bool) {
	if run, ok := r.run(e); ok {
		return run.Record(), true
	}
	return record.Run{}, false
}

func (r managerRunner) output(e Entry, limit int) (text []byte, truncated bool) {
	run, ok := r.run(e)
	if !ok {
		return nil, true
	}
	text, _, truncated = run.Output().Excerpt(0, limit)
	return text, truncated || run.Record().Truncated
}

func (r managerRunner) dismiss(job Job) {
	last, ok := job.Last()
	if !ok {
		return
	}
	if run, ok := r.run(last); ok {
		run.Cancel()
		<-run.Done()
		last = last.following(run.Record())
	}
	t, err := r.manager.Get(terminals.ID(last.Terminal))
	if err != nil {
		return
	}
	// A terminal in which a person has started something is theirs.
	if info := t.Info(); info.Name == terminalName(job) && info.State != terminals.Busy {
		t.Close()
	}
}

func (r managerRunner) observe(changed func(job string)) (cancel func()) {
	return r.manager.Observe(func(e terminals.Event) {
		if e.Run.Job != "" && (e.Kind == terminals.RunStarted || e.Kind == terminals.RunFinished) {
			changed(string(e.Run.Job))
		}
	})
}
