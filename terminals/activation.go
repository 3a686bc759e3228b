package terminals

import (
	"context"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
)

// activation says what the shell must do to be in the key's environment. Unless a caller has chosen
// that, the project's own definition lies on top of it.
func (t *Terminal) activation(ctx context.Context, vars []string, chosen bool) (environ.Activation, error) {
	switch envs := t.manager.options.Envs; {
	case t.manager.settings().Activation == environ.Off:
		return environ.Activation{}, nil
	case chosen:
		return envs.Activation(ctx, t.spec.Env, t.spec.Dir, vars)
	default:
		return envs.AutoActivation(ctx, t.spec.Env, t.spec.Dir, vars)
	}
}

// promptActivation is for the shell's prompt, where a person must be able to mend the project's
// definition. So it does without that if need be, and says why.
func (t *Terminal) promptActivation(ctx context.Context, vars []string) (_ environ.Activation, remark string, _ error) {
	activation, failure := t.activation(ctx, vars, t.spec.EnvChosen)
	if failure == nil || t.spec.EnvChosen {
		return activation, "", failure
	}
	activation, err := t.activation(ctx, vars, true)
	return activation, plain.Printable(fault.From(failure).Message + ", so this shell is without it. " + fault.From(failure).Hint), err
}

// activationFor returns what a run starts with.
func (t *Terminal) activationFor(ctx context.Context, r *Run) (environ.Activation, error) {
	if !r.internal() {
		return t.activation(ctx, r.request.Vars, r.request.EnvChosen)
	}
	activation, _, err := t.promptActivation(ctx, r.request.Vars)
	return activation, err
}

// startingActivation returns what the terminal's process starts with.
func (t *Terminal) startingActivation(ctx context.Context, vars []string) (environ.Activation, error) {
	if t.task.Get().program {
		return t.activation(ctx, vars, t.spec.EnvChosen)
	}
	activation, remark, err := t.promptActivation(ctx, vars)
	if remark != "" && err == nil {
		t.screen.Remark("berth: " + remark)
	}
	return activation, err
}
