package columns

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"berth/internal/vt"
)

func TestTextTakesTheCellsThatAScreenGivesIt(t *testing.T) {
	for text, width := range map[string]int{"abc": 3, "終e\u0301": 3, "👩\u200d🔬": 2, "का": 2, "स्त्री": 4, "น้ำ": 2, "हिन्दी": 5, "\u1100\u1161": 2} {
		screen, want := vt.New(vt.Options{Size: vt.Size{Cols: 20, Rows: 1}}), make([]vt.Cell, width)
		screen.Write([]byte(text))
		screen.ReadRow(0, want)
		assert.Equal(t, width, screen.Cursor().X, text)
		assert.Equal(t, width, Width(text), text)
		assert.Equal(t, want, AppendCells(nil, text, vt.Style{}), text)
	}
}

func TestASyllableIsNeverCutInTwo(t *testing.T) {
	const text = "aस्त्रीb"
	for width, want := range map[int][2]string{-1: {"", ""}, 1: {"a", "b"}, 4: {"a", "b"}, 5: {"aस्त्री", "स्त्रीb"}, 9: {text, text}} {
		assert.Equal(t, want, [2]string{Head(text, width), Tail(text, width)}, width)
	}
}
