package terminals

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// startupFiles names one state of the files that a shell reads as it starts.
type startupFiles struct{ shell, farEnv, stamp string }

func (t *Terminal) startupFiles(vars []string) startupFiles {
	if t.isFar() {
		return startupFiles{farEnv: t.spec.Env.ID}
	}
	return startupFiles{shell: t.program.path, stamp: shell.StartupStamp(t.program.kind, vars)}
}

// asNested makes a new shell seem to be inside the multiplexers that its start-up files are known to
// start, and returns its variables.
func (t *Terminal) asNested(vars, callers []string) []string {
	var known []shell.Multiplexer
	if all := t.manager.state.Get().multiplexers; len(all) > 0 {
		known = all[t.startupFiles(callers)]
	}
	t.process.NestedIn.Set(known)
	for _, m := range known {
		vars = m.Inside(vars)
	}
	return vars
}

// leaveMultiplexer starts the shell again if its start-up files have handed the terminal to another
// multiplexer, where berth would never see a prompt. It returns when it next needs to look.
func (d *driver) leaveMultiplexer(now time.Time) time.Time {
	sh, p := d.process.Shell(), d.prompt.State()
	if !sh.Reached() || !d.runnable() || p.Position != prompt.Booting {
		return time.Time{}
	}
	// Looks grow rare while a start-up file waits for an answer.
	waited := min(now.Sub(p.Since), now.Sub(p.TypedAt))
	if waited < d.answerInterval() {
		return now.Add(d.answerInterval() - waited)
	}
	found := sh.Multiplexer()
	if found == "" {
		return now.Add(max(d.answerInterval(), waited/4))
	}

	vars, place := d.launchVars(), ""
	if !d.isFar() {
		place = found.StartedAt(d.program.kind, vars)
	}
	what := cmp.Or(plain.Printable(place), "a start-up file") + " starts " + string(found)
	if slices.Contains(d.process.NestedIn.Get(), found) {
		d.giveUpStart(fault.New(fault.BadShell, "%s, which takes the terminal from berth", what).
			WithHint("Guard that line: %s", shell.GuardFor(place)))
		return now
	}
	if d.manager.noteMultiplexer(d.startupFiles(vars), found) {
		d.process.Warn(what + ", so berth starts its shells as if inside that. Guard the line: " + shell.GuardFor(place))
	}
	d.life.Move(lifecycle.Starting, lifecycle.Resetting)
	return now
}

// noteMultiplexer reports whether it is news that those files start that multiplexer.
func (m *Manager) noteMultiplexer(files startupFiles, found shell.Multiplexer) (news bool) {
	m.state.Change(func(s *managerState) {
		if news = !slices.Contains(s.multiplexers[files], found); news {
			all := map[startupFiles][]shell.Multiplexer{}
			maps.Copy(all, s.multiplexers)
			all[files] = append(slices.Clone(all[files]), found)
			s.multiplexers = all
		}
	})
	return news
}
