package paint

import (
	"image"
	"slices"

	"berth/internal/picture"
	"berth/internal/vt"
)

// patch is a rectangle of the outer terminal that shows a rectangle of one placement's tiles.
type patch struct {
	at image.Rectangle
	// first is the tile in its corner.
	first picture.Tile
}

// tiles returns the part of the placement that is shown.
func (p patch) tiles() image.Rectangle { return p.at.Sub(p.at.Min).Add(p.first.At()) }

func hasTile(cell vt.Cell) bool { return cell.Tile != picture.Tile{} }

func hasTiles(row []vt.Cell) bool { return slices.ContainsFunc(row, hasTile) }

// findPatches covers the tiles of a grid with rectangles of at most the largest size.
func findPatches(grid [][]vt.Cell, largest image.Point) (patches []patch) {
	above := map[int]int{} // for each column, the last patch that starts in it
	for y, row := range grid {
		for x := 0; x < len(row); x++ {
			first := row[x].Tile
			if !hasTile(row[x]) {
				continue
			}
			handle, at, start := first.Handle(), first.At(), x
			for x+1 < min(len(row), start+largest.X) && row[x+1].Tile == picture.NewTile(handle, at.X+x+1-start, at.Y) {
				x++
			}
			if i, ok := above[start]; ok {
				p := &patches[i]
				if p.at.Max == image.Pt(x+1, y) && p.at.Dy() < largest.Y && p.first == picture.NewTile(handle, at.X, at.Y-p.at.Dy()) {
					p.at.Max.Y++
					continue
				}
			}
			above[start], patches = len(patches), append(patches, patch{image.Rect(start, y, x+1, y+1), first})
		}
	}
	return patches
}
