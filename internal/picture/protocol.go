package picture

// Protocol is how pictures are shown in an outer terminal.
type Protocol uint8

// The protocols. Auto takes the first of the others that the terminal has.
const (
	Auto Protocol = iota
	Kitty
	Sixel
	ITerm2
	// Blocks is coloured half blocks, two pixels to a cell.
	Blocks
	// Off shows none.
	Off
)
