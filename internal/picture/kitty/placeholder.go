package kitty

import (
	"sort"

	"github.com/charmbracelet/x/ansi/kitty"
)

// Placeholder is the character that stands for one cell of an image. Its colour is the image's id,
// and up to three marks after it give its row, its column and the id's highest byte.
const Placeholder = kitty.Placeholder

// marks is how many the protocol lists.
const marks = 297

// MarkNumber returns the number that a mark after a Placeholder stands for.
func MarkNumber(mark rune) (n int, ok bool) {
	return sort.Find(marks, func(i int) int { return int(mark - kitty.Diacritic(i)) })
}
