package terminals

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"berth/internal/environ"
	"berth/internal/keeper"
	"berth/internal/store"
	"berth/internal/vt"
)

// Options say where a Manager keeps its files and how it starts shells. The zero value works.
type Options struct {
	// Dir is the folder for what outlives the manager. Without one, nothing does.
	Dir string
	// Socket is the server's, if there is one. The shells' private files are in a folder beside it.
	Socket  string
	Version string
	// Starter is nil for shells that are this process's children.
	Starter keeper.Starter
	// Envs is nil for no named environments, and Settings for the defaults.
	Envs     *environ.Resolver
	Settings func() Settings
	Log      *slog.Logger
	// Extras, if set, is asked as each process starts on this machine. It is given the Spec's ExtraVars.
	Extras func(id ID, own []string) Extras
	// RunVars, if set, gives NAME=value entries for each run in a directory of this machine. It must not block.
	RunVars func(dir string) []string
	// DropScreens makes Recover leave the saved screens out, for a server that keeps crashing.
	DropScreens bool
}

// fillIn gives the empty options their defaults, and returns the folder for the shells' private
// files. That is not in the state folder, so that a full disk stops no run and a reboot clears it.
func (o *Options) fillIn() (private string, err error) {
	if private = o.Socket + ".d"; o.Socket == "" {
		private, err = os.MkdirTemp("", "berth-")
	}
	o.Dir = cmp.Or(o.Dir, filepath.Join(private, "state"))
	o.Starter = cmp.Or(o.Starter, keeper.Starter(keeper.Direct{}))
	o.Envs = cmp.Or(o.Envs, environ.NewResolver(filepath.Join(o.Dir, "pins.json"), nil))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Settings == nil {
		o.Settings = func() Settings { return Settings{Scrollback: vt.DefaultScrollback, StartTimeout: time.Minute} }
	}
	return private, err
}

// openCounter opens one that goes on beside the socket while Dir cannot be written.
func (o *Options) openCounter(name string) (*store.Counter, error) {
	if o.Socket == "" {
		return store.OpenCounter(filepath.Join(o.Dir, name))
	}
	return store.OpenCounter(filepath.Join(o.Dir, name), o.Socket+"."+name)
}

// Resolve returns the Spec for a directory and an environment, as --cwd and --env name them, with
// this process as the caller. Either may be empty.
func (m *Manager) Resolve(dir, env string) (Spec, error) {
	here, _ := os.Getwd() // Resolve says so if it needs one
	query := environ.Query{Spec: env, Dir: dir, CallerDir: here, Vars: os.Environ()}
	found, err := m.options.Envs.Resolve(query)
	return Spec{Env: found.Env, EnvChosen: query.Chooses(), Dir: found.Dir, Vars: os.Environ()}, err
}
