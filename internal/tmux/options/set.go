package options

import (
	"errors"
	"fmt"
	"maps"

	"berth/internal/store"
	"berth/internal/tmux/syntax"
)

// ErrFixed is the cause when an option cannot have a value in berth.
var ErrFixed = errors.New("berth cannot change this option")

// Set does what set-option does, with its flags -a, -o, -q, -u and -U. current is the value that
// applies now, and words has the new one unless it is empty.
func Set(values *Values, o Option, index int, current Value, flags syntax.Args, words []string) error {
	own, isSet := (*values)[o.Name]
	if index != NoIndex {
		_, isSet = own.Entries[index]
	}
	next := own
	switch unset := flags.Has('u', 'U'); {
	case index != NoIndex && !o.HasEntries():
		return fmt.Errorf("not an array: %s", o.Name)
	case unset && index == NoIndex:
		delete(*values, o.Name)
		return nil
	case unset:
		next = Value{Entries: maps.Clone(current.Entries)}
		delete(next.Entries, index)
	case flags.Has('o') && isSet && flags.Has('q'):
		return nil
	case flags.Has('o') && isSet:
		return fmt.Errorf("already set: %s", o.Name)
	default:
		var err error
		if next, err = o.changed(current, index, flags.Has('a'), words); err != nil {
			return err
		}
	}
	if o.Effect == Fixed && string(next.Text) != o.Default {
		return fmt.Errorf("%w: %s is always %s", ErrFixed, o.Name, o.Default)
	}
	values.Put(o.Name, next)
	return nil
}

func (o Option) changed(current Value, index int, add bool, words []string) (Value, error) {
	if len(words) == 0 {
		toggled, err := o.Toggled(string(current.Text))
		return Value{Text: store.Text(toggled)}, err
	}
	text, err := o.Check(words[0])
	switch {
	case index != NoIndex && add:
		return current.With(index, string(current.Entries[index])+text), err
	case index != NoIndex:
		return current.With(index, text), err
	case add && (o.Kind == Text || o.HasEntries()):
		return o.Extended(current, text), err
	}
	return o.Extended(Value{}, text), err
}
