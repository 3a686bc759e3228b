package environ

import (
	"context"

	"berth/internal/fault"
	"berth/internal/plain"
)

// Overlay is a project's own definition, which lies on top of whatever auto picks there.
type Overlay struct {
	// File is the one that holds it, and Root the folder where its relative paths start.
	File, Root string
	Definition
}

// FindOverlay returns the overlay for a canonical directory, or nil. The home folder is the caller's.
type FindOverlay func(dir, home string) (*Overlay, error)

// UseOverlays must be called before the resolver is in use.
func (r *Resolver) UseOverlays(find FindOverlay) { r.findOverlay = find }

// AutoActivation is Activation for an environment that auto has picked, with the project's overlay on top.
func (r *Resolver) AutoActivation(ctx context.Context, env Env, dir string, vars []string) (Activation, error) {
	if r.findOverlay == nil || env.Far != nil {
		return r.Activation(ctx, env, dir, vars)
	}
	overlay, err := r.findOverlay(dir, variables(vars).home())
	if err != nil {
		return Activation{}, err
	} else if overlay == nil {
		return r.Activation(ctx, env, dir, vars)
	}
	clean := variables(Deactivated(vars))
	top := layer{field: plain.Printable(overlay.File) + ": env", dir: overlay.Root, Definition: overlay.Definition}
	s, err := r.stackUnder(top, env, dir, clean)
	if err != nil {
		return Activation{}, err
	}
	if err := top.readFiles(clean); err != nil {
		return Activation{}, err
	}
	s.layers = append(s.layers, top)
	a, err := r.activateStack(ctx, s, env, dir, clean)
	if err == nil {
		a.recordUndo(env, clean)
	}
	return a, err
}

// stackUnder reads what an overlay builds on: its own base, or else what auto has picked.
func (r *Resolver) stackUnder(top layer, env Env, dir string, v variables) (_ stack, err error) {
	if top.Base != "" && top.Base != specAuto {
		if env, err = r.find(top.Base, top.dir, v); err == nil && env.Far != nil {
			err = fault.New(fault.BadEnvironment, "%s leads to another machine", plain.Printable(top.Base)).WithHint("Pass it as --env instead.")
		}
		if err != nil {
			return stack{}, top.inField("base", err)
		}
	}
	if env.isNamed() {
		return r.readLayers(env, dir, v)
	}
	return stack{base: env}, nil
}
