package syntax

import (
	"fmt"
	"strings"
)

// Args are a command's flags, and the words after them.
type Args struct {
	values map[byte][]string
	Words  []string
}

// UnknownFlagError is a flag that the command does not have.
type UnknownFlagError byte

func (e UnknownFlagError) Error() string { return fmt.Sprintf("unknown flag -%c", byte(e)) }

// ParseFlags reads words by a list of letters such as "dt:", where a colon marks a flag with a value.
func ParseFlags(letters string, words []string) (Args, error) {
	args := Args{values: map[byte][]string{}}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		joined := words[0][1:]
		if words = words[1:]; joined == "-" {
			break
		}
		for joined != "" {
			letter, value := joined[0], ""
			at := strings.IndexByte(letters, letter)
			if joined = joined[1:]; at < 0 || letter == ':' {
				return args, UnknownFlagError(letter)
			}
			switch takesValue := strings.HasPrefix(letters[at+1:], ":"); {
			case !takesValue:
			case joined != "":
				value, joined = joined, ""
			case len(words) > 0:
				value, words = words[0], words[1:]
			default:
				return args, fmt.Errorf("-%c expects an argument", letter)
			}
			args.values[letter] = append(args.values[letter], value)
		}
	}
	args.Words = words
	return args, nil
}

// Has reports whether any of the flags was given.
func (a Args) Has(letters ...byte) bool {
	for _, letter := range letters {
		if a.values[letter] != nil {
			return true
		}
	}
	return false
}

// All returns each value that a flag was given.
func (a Args) All(letter byte) []string { return a.values[letter] }

// Get returns the last value of a flag, or "".
func (a Args) Get(letter byte) string { return a.GetOr(letter, "") }

// GetOr returns the last value of a flag, or the fallback if it was not given.
func (a Args) GetOr(letter byte, fallback string) string {
	if all := a.values[letter]; all != nil {
		return all[len(all)-1]
	}
	return fallback
}

// Word returns one of the words after the flags, or "".
func (a Args) Word(i int) string {
	if i < len(a.Words) {
		return a.Words[i]
	}
	return ""
}
