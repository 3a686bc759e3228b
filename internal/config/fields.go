package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/suggest"
)

// A field is the place in a Config that an option sets, with the option's type and range.
type field interface {
	// set reads a scalar as it was written, without its quotes.
	set(text string) error
	// literal is the present value in TOML.
	literal() string
	// accepts describes the valid values.
	accepts() string
}

type switchField struct{ to *bool }

func (f switchField) literal() string { return strconv.FormatBool(*f.to) }
func (f switchField) accepts() string { return "true or false" }

func (f switchField) set(text string) error {
	word := switchWord(text)
	if word == "" {
		return fmt.Errorf("%q is neither true nor false", text)
	}
	*f.to = word == "on"
	return nil
}

// switchWord returns "on" or "off" for any way of writing them, and otherwise "".
func switchWord(text string) string {
	switch suggest.Fold(text) {
	case "true", "on", "yes", "1":
		return "on"
	case "false", "off", "no", "0":
		return "off"
	}
	return ""
}

// A choiceField takes one of a few words. Where those are on and off, it also takes what a switch does.
type choiceField[T ~uint8 | ~int] struct {
	to *T
	// names holds each value's name at its index.
	names []string
}

func choice[T ~uint8 | ~int](to *T, names []string) field { return choiceField[T]{to, names} }

func (f choiceField[T]) literal() string { return strconv.Quote(f.names[*f.to]) }

func (f choiceField[T]) accepts() string {
	last := len(f.names) - 1
	return strings.Join(f.names[:last], ", ") + " or " + f.names[last]
}

func (f choiceField[T]) set(text string) error {
	if word := switchWord(text); slices.Contains(f.names, word) {
		text = word
	}
	i, err := choose("value", text, f.names)
	if err != nil {
		return fmt.Errorf("%w (it takes %s)", err, f.accepts())
	}
	*f.to = T(i)
	return nil
}

// A rangeField takes a quantity between two bounds.
type rangeField[T int | time.Duration] struct {
	to          *T
	least, most T
	parse       func(string) (T, error)
	format      func(T) string
}

func count(to *int, least, most int) field {
	return rangeField[int]{to, least, most, parseCount, strconv.Itoa}
}

func size(to *int, least, most int) field {
	return rangeField[int]{to, least, most, ParseSize, formatSize}
}

func duration(to *time.Duration, least, most time.Duration) field {
	return rangeField[time.Duration]{to, least, most, ParseDuration, FormatDuration}
}

func (f rangeField[T]) accepts() string { return f.format(f.least) + " to " + f.format(f.most) }

func (f rangeField[T]) literal() string {
	text := f.format(*f.to)
	if _, err := strconv.Atoi(text); err == nil {
		return text
	}
	return strconv.Quote(text)
}

func (f rangeField[T]) set(text string) error {
	quantity, err := f.parse(text)
	if err != nil {
		return err
	}
	if quantity < f.least || quantity > f.most {
		if meant, err := f.parse(text + "ms"); err == nil && meant <= f.most && quantity > f.most {
			return fmt.Errorf("a bare %s means seconds, which is out of range; for milliseconds write %q", text, text+"ms")
		}
		return fmt.Errorf("%s is out of range (it takes %s)", f.format(quantity), f.accepts())
	}
	*f.to = quantity
	return nil
}

func parseCount(text string) (int, error) {
	digits, base := strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10
	if len(digits) > 2 && digits[0] == '0' && strings.ContainsAny(digits[1:2], "xob") {
		base = 0
	}
	n, err := strconv.ParseInt(digits, base, 0)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return int(n), nil
}

// A programField takes a program's name or path. Whether it exists is found out when it is used.
type programField struct{ to *string }

func (f programField) literal() string { return strconv.Quote(*f.to) }
func (f programField) accepts() string { return "a name or a path" }

func (f programField) set(text string) error {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("cannot expand ~: %w", err)
		}
		text = filepath.Join(home, rest)
	}
	*f.to = text
	return nil
}
