// Package services owns a project's services: starting each once those before it are ready, watching
// it, starting it again, and stopping it. A service is a background run in a terminal that has its name.
//
// A request only changes the State that a service is to have. After every change, Supervisor.advance
// does what has become possible, and saves. Each run has one goroutine, Supervisor.watch, which the
// next server starts again from what was saved.
package services

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/store"
	"berth/terminals"
)

// State is what a service is doing. The names are those of `berth ps`.
type State string

// The states. In any but Starting and Ready, a run that the service still has is being ended.
const (
	// Waiting is for the services before it, or for the pause before a restart.
	Waiting  State = "waiting"
	Starting State = "starting"
	Ready    State = "ready"
	// Done means that it has exited with 0.
	Done    State = "done"
	Failed  State = "failed"
	Stopped State = "stopped"
)

func (s State) running() bool { return s == Starting || s == Ready }

// Info is a service at one moment. Zero values stand for none.
type Info struct {
	Name     string
	State    State
	Terminal terminals.ID
	// Runs are its latest runs, oldest first.
	Runs     []terminals.RunID
	Port     int
	Restarts int
	// ExitCode and Failure say how the last run ended, until the next starts.
	ExitCode *int
	Failure  *fault.Error
}

// Run returns the current or last run.
func (i Info) Run() terminals.RunID {
	if len(i.Runs) == 0 {
		return 0
	}
	return i.Runs[len(i.Runs)-1]
}

// A group is the services of one project. It is stored, as are the types below.
type group struct {
	Root store.Text `json:"root"`
	// Env is a digest of the file's [env].
	Env string `json:"env,omitzero"`
	// Requests are the tokens of the latest requests, which are not obeyed a second time.
	Requests []string   `json:"requests,omitempty"`
	Services []*service `json:"services"`

	// vars are those of the latest caller, which new terminals start from. They may be secret, so the
	// next server takes them from the services' terminals.
	vars []string
}

type service struct {
	Definition project.Service `json:"definition"`
	State      State           `json:"state"`
	Port       int             `json:"port,omitzero"`
	// Launch is set for as long as a run of the service may have processes.
	Launch   *launch           `json:"launch,omitzero"`
	Terminal terminals.ID      `json:"terminal,omitzero"`
	Runs     []terminals.RunID `json:"runs,omitempty"`
	// Digest tells whether the file has changed since the last launch.
	Digest   string       `json:"digest,omitzero"`
	ExitCode *int         `json:"exit_code,omitzero"`
	Failure  *fault.Error `json:"failure,omitzero"`

	Restarts int `json:"restarts,omitzero"`
	// QuickEnds counts the runs in a row that ended soon after their start.
	QuickEnds int `json:"quick_ends,omitzero"`
	// RestartAt is set while the service waits to be started again after it has ended by itself.
	RestartAt time.Time `json:"restart_at,omitzero"`
	Removal   removal   `json:"removal,omitzero"`

	// clearing says that this server is carrying out the removal, and restart is the timer for RestartAt.
	clearing bool
	restart  *time.Timer
	// setback is the latest reason for which a request that waits for the service fails.
	setback *SetbackError
}

// A removal is what is to go once a service's run has ended.
type removal uint8

const (
	keepAll removal = iota
	// removeTerminal ends its terminal, and every process that its runs have left.
	removeTerminal
	// removeService then forgets it too, since the file no longer has it.
	removeService
)

// A launch is one run of a service.
type launch struct {
	// Token is saved before the run is submitted, so that the next server finds the same one.
	Token string `json:"token"`
	// WasReady says that it has passed its probe.
	WasReady bool `json:"was_ready,omitzero"`

	// cancel ends the run. It is nil until this server watches it.
	cancel func()
}

func (s *service) name() string { return s.Definition.Name }

// up reports whether the services after this one may start.
func (s *service) up() bool { return s.State == Ready || s.State == Done && s.Definition.Once }

func (s *service) info() Info {
	state := s.State
	if state == Stopped && s.Launch != nil && s.Removal != keepAll { // it is not its turn to stop yet
		if state = Starting; s.Launch.WasReady {
			state = Ready
		}
	}
	return Info{
		Name: s.name(), State: state, Terminal: s.Terminal, Runs: slices.Clip(s.Runs),
		Port: s.Port, Restarts: s.Restarts, ExitCode: s.ExitCode, Failure: s.Failure,
	}
}

// enter gives the service a state that somebody has asked for, and so ends any series of restarts.
func (s *service) enter(state State) {
	s.State, s.QuickEnds, s.RestartAt, s.Failure = state, 0, time.Time{}, nil
}

func (g *group) find(name string) *service {
	for _, s := range g.Services {
		if s.name() == name {
			return s
		}
	}
	return nil
}

// needs returns the services and all those that they come after, in the file's order.
func (g *group) needs(services ...*service) []*service {
	needed := map[*service]bool{}
	for queue := slices.Clone(services); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; s != nil && !needed[s] {
			needed[s] = true
			for _, name := range s.Definition.After {
				queue = append(queue, g.find(name))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(g.Services), func(s *service) bool { return !needed[s] })
}

// digest changes with all that a service must be started again for. Of the ports, that is those
// which it names.
func (g *group) digest(s *service) string {
	text, _ := json.Marshal(s.Definition) // its types cannot fail
	sum := sha256.Sum256(fmt.Append(nil, g.ports(s).expand(string(text)), s.Port, " ", g.Env))
	return fmt.Sprintf("%x", sum[:12])
}
