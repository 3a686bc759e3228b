package config

import (
	"fmt"
	"slices"
	"strings"

	"berth/internal/proto"
)

// hook applies an entry under [hooks].
func (r *reader) hook(e entry) error {
	kinds, names := proto.HookEvents(), []string(nil)
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	i, err := choose("event", e.path[1], names)
	if err != nil {
		return err
	}
	lines, ok := e.value.strings()
	if len(e.path) > 2 || !ok || slices.ContainsFunc(lines, notALine) {
		return fmt.Errorf("the hook %s takes a line for sh, or a list of them", names[i])
	}
	if err := r.claim("the hook "+names[i], e.line); err != nil || len(lines) == 0 {
		return err
	}
	if r.config.Hooks == nil {
		r.config.Hooks = map[proto.EventKind][]string{}
	}
	r.config.Hooks[kinds[i]] = lines
	return nil
}

func notALine(text string) bool {
	return strings.TrimSpace(text) == "" || strings.ContainsRune(text, 0)
}
