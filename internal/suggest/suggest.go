// Package suggest owns the guessing of what a mistyped word was meant to be.
package suggest

import "strings"

// Fold gives the spellings of one word, such as Bar-Position and barPosition, one form.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

// Nearest returns the valid word that takes the fewest edits to reach, if that is a likely slip:
// one edit, or two in a long word. So is a word that holds the other whole, as "default_shell" does "shell".
func Nearest(word string, valid []string) (best string, near bool) {
	const longWord, wholeWord = 8, 4
	word, least := Fold(word[:min(len(word), 64)]), 0
	for _, candidate := range valid {
		folded := Fold(candidate)
		count, longer := edits(word, folded), max(len(word), len(folded))
		cost, likely := 2*count, 2*count < longer && (count <= 1 || count == 2 && longer >= longWord)
		if min(len(word), len(folded)) >= wholeWord && (strings.Contains(word, folded) || strings.Contains(folded, word)) {
			cost, likely = min(cost, 3), true
		}
		if likely && (!near || cost < least) {
			best, least, near = candidate, cost, true
		}
	}
	return best, near
}

// edits counts the insertions, deletions, substitutions and swaps of neighbours from a to b.
func edits(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			substitution := cost[i-1][j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			cost[i][j] = min(substitution, cost[i-1][j]+1, cost[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}
