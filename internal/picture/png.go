package picture

import (
	"bytes"
	"image"
	"image/png"
)

// PNG returns pixels, of which there must be some, as a file for an outer terminal.
func PNG(pixels *image.NRGBA) []byte {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&file, pixels) // it fails only for an empty image
	return file.Bytes()
}
