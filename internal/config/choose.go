package config

import (
	"fmt"

	"berth/internal/suggest"
)

// choose finds word among the valid ones, however it is spelled. Otherwise the error says what
// kind of word it is not, and names one that is near.
func choose(kind, word string, valid []string) (int, error) {
	for i, candidate := range valid {
		if suggest.Fold(candidate) == suggest.Fold(word) {
			return i, nil
		}
	}
	if nearest, near := suggest.Nearest(word, valid); near {
		return 0, fmt.Errorf("unknown %s %q; the nearest is %q", kind, word, nearest)
	}
	return 0, fmt.Errorf("unknown %s %q", kind, word)
}
