package record

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Omission is the line that stands for n bytes of output that are left out.
func Omission(n int64) string { return fmt.Sprintf("[berth: %d bytes left out]\n", n) }

// SplitExcerpt takes apart a truncated excerpt of length bytes of output. The output may itself
// hold lines like the excerpt's own, but only that one makes the lengths add up.
func SplitExcerpt(text string, length int64) (head, tail string) {
	for _, at := range regexp.MustCompile(`(?m)^\[berth: (\d+) bytes left out\]\n`).FindAllStringSubmatchIndex(text, -1) {
		head, tail = text[:at[0]], text[at[1]:]
		omitted, _ := strconv.ParseInt(text[at[2]:at[3]], 10, 64)
		switch int64(len(head)+len(tail)) + omitted - length {
		case 0:
			return head, tail
		case 1: // the head ends within a line
			return strings.TrimSuffix(head, "\n"), tail
		}
	}
	return "", text
}
