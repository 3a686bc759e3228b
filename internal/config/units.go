package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads 25ms, 90s, 5m, 1h30m, 2d or a bare number of seconds, in either letter
// case and with or without spaces. A negative duration is an error.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	var total float64
	for first := true; first || rest != ""; first = false {
		number, unit, after, ok := cutQuantity(rest)
		scale := durationUnit(unit)
		if unit == "" && first && after == "" {
			scale = time.Second
		}
		if !ok || scale == 0 {
			return 0, fmt.Errorf("%q is not a duration such as 90s, 5m, 1h30m or 2d", text)
		}
		total, rest = total+number*float64(scale), after
	}
	if total >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is too long a duration", text)
	}
	return time.Duration(math.Round(total)), nil
}

func durationUnit(unit string) time.Duration {
	switch unit {
	case "ns":
		return time.Nanosecond
	case "us", "µs":
		return time.Microsecond
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}

// FormatDuration writes a duration in the largest unit that holds it exactly, as ParseDuration
// reads it.
func FormatDuration(d time.Duration) string {
	for _, unit := range []string{"d", "h", "m", "s", "ms"} {
		if scale := durationUnit(unit); d != 0 && d%scale == 0 {
			return fmt.Sprintf("%d%s", d/scale, unit)
		}
	}
	return d.String()
}

// ParseSize reads a number of bytes such as 512KB or 1.5 GiB. A kilobyte is 1024 bytes.
func ParseSize(text string) (int, error) {
	number, unit, rest, ok := cutQuantity(strings.ToLower(strings.TrimSpace(text)))
	scale := 0
	switch unit {
	case "", "b":
		scale = 1
	case "k", "kb", "kib":
		scale = 1 << 10
	case "m", "mb", "mib":
		scale = 1 << 20
	case "g", "gb", "gib":
		scale = 1 << 30
	}
	size := number * float64(scale)
	if !ok || rest != "" || scale == 0 || size >= math.MaxInt {
		return 0, fmt.Errorf("%q is not a size such as 512KB, 64MB or 1GB", text)
	}
	return int(size), nil
}

func formatSize(size int) string {
	units := []string{"B", "KB", "MB", "GB"}
	for len(units) > 1 && size != 0 && size%1024 == 0 {
		size, units = size/1024, units[1:]
	}
	return strconv.Itoa(size) + units[0]
}

// cutQuantity takes a decimal number and the word after it from the start of text. As in TOML,
// _ may stand between digits.
func cutQuantity(text string) (number float64, unit, rest string, ok bool) {
	const digits = "0123456789._"
	rest = strings.TrimLeft(text, digits)
	number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	end := strings.IndexAny(rest, digits)
	if end < 0 {
		end = len(rest)
	}
	return number, strings.TrimSpace(rest[:end]), rest[end:], err == nil
}
