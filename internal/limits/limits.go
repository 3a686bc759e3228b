// Package limits owns what a process inherits besides its directory and variables: its umask, its
// niceness and its resource limits. A caller's travel among its variables, as Variable, and so reach
// every shell that is started for it.
package limits

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"berth/internal/envvar"
)

// Variable carries a caller's limits to the server. No shell gets it.
const Variable = "BERTH_LIMITS"

// Name is a limit's: "umask", "nice", or the letter of its option of bash's ulimit.
type Name string

// The names that are treated apart.
const (
	Umask     Name = "umask"
	Nice      Name = "nice"
	OpenFiles Name = "n"
	Core      Name = "c"
	Stack     Name = "s"
)

// Unlimited is the value of a resource without a limit.
const Unlimited = math.MaxInt64

// A Value is in the system's own units. The umask and the niceness have only a soft one.
type Value struct{ Soft, Hard int64 }

// Limits are some or all of a process's.
type Limits map[Name]Value

// String returns the text that Parse reads.
func (l Limits) String() string {
	entries := make([]string, 0, len(l))
	for name, v := range l {
		entries = append(entries, string(name)+"="+strconv.FormatInt(v.Soft, 10)+":"+strconv.FormatInt(v.Hard, 10))
	}
	slices.Sort(entries)
	return strings.Join(entries, ",")
}

// Parse leaves out what it does not understand, which a later release may have added.
func Parse(text string) Limits {
	l := Limits{}
	for entry := range strings.SplitSeq(text, ",") {
		word, numbers, _ := strings.Cut(entry, "=")
		first, second, _ := strings.Cut(numbers, ":")
		soft, softErr := strconv.ParseInt(first, 10, 64)
		hard, hardErr := strconv.ParseInt(second, 10, 64)
		if _, known := resource(Name(word)); softErr == nil && hardErr == nil && (known || Name(word) == Umask || Name(word) == Nice) {
			l[Name(word)] = Value{soft, hard}
		}
	}
	return l
}

// MarshalText implements encoding.TextMarshaler, by String.
func (l Limits) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler, by Parse.
func (l *Limits) UnmarshalText(text []byte) error {
	*l = Parse(string(text))
	return nil
}

// In returns the limits among a caller's variables. An older client sends none.
func In(vars []string) Limits { return Parse(envvar.Get(vars, Variable)) }

// Unlike returns those of the limits for which other has another value.
func (l Limits) Unlike(other Limits) Limits {
	unlike := maps.Clone(l)
	maps.DeleteFunc(unlike, func(name Name, v Value) bool {
		theirs, known := other[name]
		return !known || theirs == v
	})
	return unlike
}

// Within returns the nearest limits that a process can take which has those of parent.
func (l Limits) Within(parent Limits) Limits {
	within := Limits{}
	maps.Copy(within, parent)
	for name, v := range l {
		switch bound, known := parent[name]; {
		case !known, name == Umask:
		case name == Nice:
			v.Soft = max(v.Soft, min(bound.Soft, lowestNiceness()))
		case !mayRaiseLimits():
			v.Hard = min(v.Hard, bound.Hard)
			v.Soft = min(v.Soft, v.Hard)
		}
		within[name] = v
	}
	return within
}

// Shortfall lists the limits in force that are not as wanted, such as "ulimit -n 300, not 900", or
// is empty. A hard limit alone changes nothing for a program, and is not mentioned.
func (l Limits) Shortfall(wanted Limits) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if got, known := l[name]; known && got.Soft != wanted[name].Soft {
			parts = append(parts, name.label()+" "+name.Format(got.Soft)+", not "+name.Format(wanted[name].Soft))
		}
	}
	return strings.Join(parts, "; ")
}

func (n Name) label() string {
	switch n {
	case Umask:
		return "umask"
	case Nice:
		return "niceness"
	default:
		return "ulimit -" + string(n)
	}
}

// Format writes a value as bash's umask and ulimit do.
func (n Name) Format(value int64) string {
	switch {
	case n == Umask:
		return fmt.Sprintf("%03o", value)
	case value == Unlimited:
		return "unlimited"
	case n != Nice && strings.ContainsAny(string(n), "cdflsv"):
		value /= 1024
	}
	return strconv.FormatInt(value, 10)
}
