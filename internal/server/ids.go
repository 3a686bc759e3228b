package server

import (
	"cmp"
	"slices"

	"berth/terminals"
)

// idOrNone writes an id, of which zero stands for none.
func idOrNone[ID interface {
	~uint64
	String() string
}](id ID) string {
	if id == 0 {
		return ""
	}
	return id.String()
}

// idOrZero reads the id of the terminal that a caller is in. A caller outside berth has none.
func idOrZero(word string) terminals.ID {
	id, _ := terminals.ParseID(word)
	return id
}

// terminal looks a terminal up by its id as a user wrote it.
func (s *Server) terminal(word string) (*terminals.Terminal, error) {
	id, err := terminals.ParseID(word)
	if err != nil {
		return nil, err
	}
	return s.manager.Get(id)
}

// named looks terminals up by their ids, and returns each once, oldest first.
func (s *Server) named(words []string) (found []*terminals.Terminal, _ error) {
	for _, word := range words {
		t, err := s.terminal(word)
		if err != nil {
			return nil, err
		}
		found = append(found, t)
	}
	slices.SortFunc(found, func(a, b *terminals.Terminal) int { return cmp.Compare(a.ID(), b.ID()) })
	return slices.Compact(found), nil
}

// findRun looks a run up by its id as a user wrote it.
func (s *Server) findRun(word string) (*terminals.Run, error) {
	id, err := terminals.ParseRunID(word)
	if err != nil {
		return nil, err
	}
	return s.manager.Run(id)
}
