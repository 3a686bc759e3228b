package plain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPicturesLeaveNoText(t *testing.T) {
	for in, want := range map[string]string{
		"a\x1bP0;1q#0~~-\r\n~~-\r\n\x1b\\b c":                        "ab c",
		"a\x1b]1337;File=inline=1:AAAA\r\nAAAA\r\n\ab c":             "ab c",
		"a\x1bPtmux;\x1b\x1b_Ga=T;AAAA\r\nAAAA\x1b\x1b\\\x1b\\b c":   "ab c",
		"a\x1bPq~~\r\n~~ cut short":                                  "a cut short",
		"a\U0010eeee\u0305\u030d\U0010eeeee\u0305\U0010eeef\xf4\x8e": "a  e\u0305\U0010eeef\xf4\x8e",
	} {
		for cut := range len(in) {
			for _, c := range []converter{&Filter{}, &Styled{}} {
				assert.Equal(t, want, string(c.Flush(c.Append(c.Append(nil, []byte(in[:cut])), []byte(in[cut:])))), "%q cut at %d", in, cut)
			}
		}
	}
}
