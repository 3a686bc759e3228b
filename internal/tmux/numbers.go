package tmux

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const anySize = math.MaxInt32

// numberIn reads a whole number within bounds. Its error begins with what the number is.
func numberIn(text, what string, least, most int) (int, error) {
	number, err := strconv.Atoi(text)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%s invalid", what)
	case number < least:
		return 0, fmt.Errorf("%s too small", what)
	case number > most:
		return 0, fmt.Errorf("%s too large", what)
	}
	return number, nil
}

// lengthIn reads a number of cells, or a percentage of a whole.
func lengthIn(text, what string, whole int) (int, error) {
	if percent, is := strings.CutSuffix(text, "%"); is {
		number, err := numberIn(percent, what, 0, 100)
		return whole * number / 100, err
	}
	return numberIn(text, what, 0, anySize)
}
