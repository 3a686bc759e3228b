package vt

import "strconv"

// attrCodes holds the SGR parameter of each attribute, in the order of their bits.
var attrCodes = [...]int{1, 2, 3, 5, 7, 8, 9, 53}

// appendSGR appends the one sequence that sets a style, whatever the style was before.
func appendSGR(dst []byte, s Style) []byte {
	return append(appendSGRParams(append(dst, "\x1b["...), s), 'm')
}

func appendSGRParams(dst []byte, s Style) []byte {
	dst = append(dst, '0')
	for bit, code := range attrCodes {
		if s.Attrs&(1<<bit) != 0 {
			dst = appendParams(dst, ';', code)
		}
	}
	if s.Underline != NoUnderline {
		dst = append(dst, ";4"...)
	}
	if s.Underline > SingleUnderline {
		dst = appendParams(dst, ':', int(s.Underline))
	}
	if s.Fg != 0 {
		dst = s.Fg.AppendSGR(dst, FgLayer)
	}
	if s.Bg != 0 {
		dst = s.Bg.AppendSGR(dst, BgLayer)
	}
	if s.UnderlineColor != 0 {
		dst = s.UnderlineColor.AppendSGR(dst, UnderlineLayer)
	}
	return dst
}

// Layer is one of a cell's colours, as the first of the ten SGR parameters that set it.
type Layer int

// The layers.
const (
	FgLayer        Layer = 30
	BgLayer        Layer = 40
	UnderlineLayer Layer = 50
)

// AppendSGR appends the parameters that give a layer this colour, after a semicolon.
func (c Color) AppendSGR(dst []byte, layer Layer) []byte {
	base := int(layer)
	i, indexed := c.Index()
	r, g, b, _ := c.RGB()
	switch {
	case c == 0:
		return appendParams(dst, ';', base+9)
	// A terminal that does not know 58 skips the colon form whole, but misreads the other.
	case layer == UnderlineLayer && indexed:
		return appendParams(append(dst, ";58:5"...), ':', int(i))
	case layer == UnderlineLayer:
		return appendParams(append(dst, ";58:2:"...), ':', int(r), int(g), int(b))
	case !indexed:
		return appendParams(dst, ';', base+8, 2, int(r), int(g), int(b))
	case i < 8:
		return appendParams(dst, ';', base+int(i))
	case i < 16:
		return appendParams(dst, ';', base+60+int(i)-8)
	}
	return appendParams(dst, ';', base+8, 5, int(i))
}

func appendParams(dst []byte, separator byte, params ...int) []byte {
	for _, p := range params {
		dst = strconv.AppendInt(append(dst, separator), int64(p), 10)
	}
	return dst
}

// styledLine writes cells as text with escape sequences. It holds what is in force.
type styledLine struct {
	style Style
	link  Link
	// changeStyle is CaptureOptions.ChangeStyle.
	changeStyle func(dst []byte, from, to Style) []byte
}

// append writes cells. If they end the line, it drops trailing blanks and ends style and link.
func (s *styledLine) append(dst []byte, cells []Cell, ends bool) []byte {
	for ends && len(cells) > 0 && cells[len(cells)-1] == (Cell{}) {
		cells = cells[:len(cells)-1]
	}
	for _, c := range cells {
		if c.Span == Tail {
			continue
		}
		dst = append(s.change(dst, c), c.Text...)
		if c.Text == "" {
			dst = append(dst, ' ')
		}
	}
	if ends {
		dst = s.change(dst, Cell{})
	}
	return dst
}

func (s *styledLine) change(dst []byte, c Cell) []byte {
	var link Link
	if c.Link != nil {
		link = *c.Link
	}
	if link != s.link {
		dst = append(dst, "\x1b]8;"...)
		if link.ID != "" {
			dst = append(append(dst, "id="...), link.ID...)
		}
		dst = append(append(append(dst, ';'), link.URL...), "\x1b\\"...)
	}
	switch {
	case c.Style == s.style:
	case s.changeStyle != nil:
		dst = s.changeStyle(dst, s.style, c.Style)
	default:
		dst = appendSGR(dst, c.Style)
	}
	s.style, s.link = c.Style, link
	return dst
}
