package layouts

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"berth/internal/layout"
)

// maxText bounds a layout string, and so how deep it nests. It is tmux's bound too.
const maxText = 8192

const openers, closers = "{[", "}]" // by axis

// String writes the layout as #{window_layout} does: b25d,80x24,0,0,1.
func (c Cell) String() string {
	body := c.body()
	return checksum(body) + "," + body
}

func (c Cell) body() string {
	text := fmt.Sprintf("%dx%d,%d,%d", c.W, c.H, c.X, c.Y)
	if len(c.Children) == 0 {
		return text + "," + strconv.FormatUint(c.Pane, 10)
	}
	children := make([]string, len(c.Children))
	for i, child := range c.Children {
		children[i] = child.body()
	}
	return text + string(openers[c.Axis]) + strings.Join(children, ",") + string(closers[c.Axis])
}

func checksum(body string) string {
	var sum uint16
	for i := range len(body) {
		sum = bits.RotateLeft16(sum, -1) + uint16(body[i])
	}
	return fmt.Sprintf("%04x", sum)
}

// Parse reads a layout string. The panes that it names are not kept.
func Parse(text string) (_ Cell, ok bool) {
	sum, body, _ := strings.Cut(text, ",")
	if len(body) > maxText || sum != checksum(body) {
		return Cell{}, false
	}
	r := reader{rest: body}
	cell := r.cell()
	return cell, !r.failed && r.rest == ""
}

type reader struct {
	rest   string
	failed bool
}

func (r *reader) skip(mark string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, mark)
	return found
}

// number reads one that follows a mark.
func (r *reader) number(mark string) int {
	marked := r.skip(mark)
	after := strings.TrimLeft(r.rest, "0123456789")
	number, err := strconv.ParseInt(r.rest[:len(r.rest)-len(after)], 10, 32)
	r.rest, r.failed = after, r.failed || !marked || err != nil
	return int(number)
}

func (r *reader) cell() (c Cell) {
	c.W, c.H, c.X, c.Y = r.number(""), r.number("x"), r.number(","), r.number(",")
	if after, has := strings.CutPrefix(r.rest, ","); has && !strings.HasPrefix(strings.TrimLeft(after, "0123456789"), "x") {
		r.number(",")
	}
	for _, axis := range []layout.Axis{layout.Columns, layout.Rows} {
		if r.failed || !r.skip(openers[axis:axis+1]) {
			continue
		}
		c.Axis = axis
		total := -1
		for more := true; more && !r.failed; more = r.skip(",") {
			child := r.cell()
			c.Children, total = append(c.Children, child), total+child.length(axis)+1
		}
		c.Rect = c.part(axis, total).Rect // old releases of tmux wrote a wrong size for the whole
		r.failed = r.failed || !r.skip(closers[axis:axis+1]) || len(c.Children) < 2
		break
	}
	return c
}
