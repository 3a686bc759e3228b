// Package picturetest makes pictures as programs send them, for tests. It uses none of berth's own encoders.
package picturetest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"github.com/charmbracelet/x/ansi/sixel"
)

// Colors are those of Quarters, in reading order. Sixel's percentages hold them exactly.
var Colors = [4]color.NRGBA{{R: 255, B: 204, A: 255}, {G: 255, B: 102, A: 255}, {R: 255, G: 153, A: 255}, {R: 51, G: 51, B: 255, A: 255}}

// Quarters returns a picture with a colour for each quarter.
func Quarters(width, height int) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixels.SetNRGBA(x, y, Colors[2*y/height*2+2*x/width])
		}
	}
	return pixels
}

// PNG returns a picture as a file.
func PNG(pixels image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, pixels) // a buffer takes all
	return file.Bytes()
}

// Sixel returns the sequence that shows a picture.
func Sixel(pixels image.Image) string {
	var data bytes.Buffer
	_ = new(sixel.Encoder).Encode(&data, pixels) // a buffer takes all
	return "\x1bP0;1q" + data.String() + "\x1b\\"
}

// Kitty returns one command of kitty's protocol.
func Kitty(keys string, data []byte) string {
	return fmt.Sprintf("\x1b_G%s;%s\x1b\\", keys, base64.StdEncoding.EncodeToString(data))
}

// ITerm returns the sequence that shows a file, with further arguments.
func ITerm(args string, file []byte) string {
	return fmt.Sprintf("\x1b]1337;File=inline=1;%s:%s\a", args, base64.StdEncoding.EncodeToString(file))
}

// Each returns the sequence that shows a picture in each protocol, by its name.
func Each(pixels image.Image) map[string]string {
	return map[string]string{"sixel": Sixel(pixels), "kitty": Kitty("a=T,f=100", PNG(pixels)), "iterm2": ITerm("", PNG(pixels))}
}
