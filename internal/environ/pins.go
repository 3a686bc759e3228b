package environ

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"berth/internal/fault"
	"berth/internal/store"
)

const pinsVersion = 1

type pin struct {
	Dir store.Text `json:"dir"`
	// Env is an Env's ID, or none.
	Env store.Text `json:"env"`
}

// pins is the file of choices made with `berth envs --use`. Other processes write it too.
type pins struct {
	file string

	mu     sync.Mutex
	loaded stamp
	list   []pin // as of loaded; never changed in place
}

func (p *pins) read() ([]pin, error) {
	list, err := store.Load[[]pin](p.file, pinsVersion)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// load is read, remembered until the file changes.
func (p *pins) load() ([]pin, error) {
	now := stampOf(p.file)
	if now == (stamp{}) {
		return nil, nil
	}
	p.mu.Lock()
	list, fresh := p.list, p.loaded == now
	p.mu.Unlock()
	if fresh {
		return list, nil
	}
	list, err := p.read()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.list, p.loaded = list, now
	p.mu.Unlock()
	return list, nil
}

// replace pins dir to spec, or with an empty spec removes its pin.
func (p *pins) replace(ctx context.Context, dir, spec string) error {
	if err := os.MkdirAll(filepath.Dir(p.file), 0o700); err != nil {
		return err
	}
	lock := flock.New(p.file + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	list, err := p.read()
	if err != nil {
		return err
	}
	list = slices.DeleteFunc(list, func(old pin) bool { return string(old.Dir) == dir })
	if spec != "" {
		list = append(list, pin{store.Text(dir), store.Text(spec)})
	}
	return store.Save(p.file, pinsVersion, list)
}

// Pin makes auto choose the query's Spec in its directory and the project's folders below it.
// The spec auto removes that directory's pin.
func (r *Resolver) Pin(ctx context.Context, q Query) error {
	dir, err := q.directory()
	if err != nil {
		return err
	}
	var spec string
	if q.Chooses() {
		resolved, err := r.Resolve(q)
		if err != nil {
			return err
		}
		spec = cmp.Or(resolved.Env.ID, specNone)
	}
	if err := r.pins.replace(ctx, dir, spec); err != nil {
		return fault.New(fault.Storage, "cannot save the pin: %v", err)
	}
	return nil
}

// pinned gives the pin of the first of dirs that has one.
func (r *Resolver) pinned(dirs []string) (Candidate, bool) {
	list, err := r.pins.load()
	if err != nil {
		failure := fault.New(fault.Storage, "cannot read the pins: %v", err).WithHint("Pass --env to choose without them.")
		return Candidate{Source: r.pins.file, Problem: failure.Message, err: failure}, true
	}
	for _, dir := range dirs {
		i := slices.IndexFunc(list, func(p pin) bool { return string(p.Dir) == dir })
		if i < 0 {
			continue
		}
		c := Candidate{Spec: string(list[i].Env), Source: "pinned for " + dir}
		if filepath.IsAbs(c.Spec) {
			c.Env, err = openPath(c.Spec)
		} else if c.Spec != specNone {
			c.Env, err = r.openNamed(c.Spec)
		}
		if err != nil {
			c.Problem = err.Error()
			c.err = fault.New(fault.BadEnvironment, "the environment pinned for %s cannot be used: %v", dir, err).
				WithHint("Run 'berth envs --use auto' there to remove the pin.")
		}
		return c, true
	}
	return Candidate{}, false
}
