package kitty

import (
	"encoding/base64"
	"fmt"
	"image"
	"slices"

	"github.com/charmbracelet/x/ansi/kitty"

	"berth/internal/picture"
)

// A terminal that has the protocol answers Probe with ProbeReply. No other command here gets a reply.
const (
	Probe      = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"
	ProbeReply = "\x1b_Gi=31;OK\x1b\\"
)

// Encode returns the commands that send a terminal an image, without showing it.
func Encode(id uint32, pixels *image.NRGBA) (out []byte) {
	text := base64.StdEncoding.AppendEncode(nil, picture.PNG(pixels))
	keys, left := fmt.Sprintf("a=t,f=100,i=%d,", id), len(text)
	for chunk := range slices.Chunk(text, kitty.MaxChunkSize) {
		left -= len(chunk)
		out, keys = fmt.Appendf(out, "\x1b_G%sq=2,m=%d;%s\x1b\\", keys, min(left, 1), chunk), ""
	}
	return out
}

// AppendPut shows some pixels of an image on so many cells from the cursor, which stays.
func AppendPut(out []byte, id, placement uint32, source image.Rectangle, cells image.Point) []byte {
	return fmt.Appendf(out, "\x1b_Ga=p,i=%d,p=%d,x=%d,y=%d,w=%d,h=%d,c=%d,r=%d,C=1,q=2\x1b\\",
		id, placement, source.Min.X, source.Min.Y, source.Dx(), source.Dy(), cells.X, cells.Y)
}

// AppendRemove takes a placement off the screen. Its image stays in the terminal.
func AppendRemove(out []byte, id, placement uint32) []byte {
	return fmt.Appendf(out, "\x1b_Ga=d,d=i,i=%d,p=%d,q=2\x1b\\", id, placement)
}

// AppendFree removes an image and its placements.
func AppendFree(out []byte, id uint32) []byte {
	return fmt.Appendf(out, "\x1b_Ga=d,d=I,i=%d,q=2\x1b\\", id)
}
