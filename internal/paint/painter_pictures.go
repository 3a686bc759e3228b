package paint

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"time"

	"berth/internal/picture"
	"berth/internal/vt"
)

// PictureOptions say how a painter shows tiles. With the zero value they are blanks.
type PictureOptions struct {
	Store    *picture.Store
	Protocol picture.Protocol
	// Cell is the size of the terminal's cells in pixels, and Background its colour if that is known.
	Cell       image.Point
	Background vt.Color
}

// SetPictures changes how pictures are shown. It costs next to nothing if the options are the same.
func (p *Painter) SetPictures(options PictureOptions) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if options != p.pictureOptions {
		p.pictureOptions, p.screen.pictures.store = options, options.Store
		p.paint(time.Now())
	}
}

// PictureProtocol returns the best that the terminal is known to have.
func (f *Features) PictureProtocol() picture.Protocol {
	switch {
	case f.KittyPictures:
		return picture.Kitty
	case f.Sixel:
		return picture.Sixel
	case f.ITermPictures:
		return picture.ITerm2
	}
	return picture.Blocks
}

func (o PictureOptions) medium(f *Features) medium {
	m := medium{protocol: cmp.Or(o.Protocol, f.PictureProtocol())}
	if m.protocol != picture.Blocks {
		m.cell = image.Pt(max(o.Cell.X, 1), max(o.Cell.Y, 1))
	}
	if m.protocol != picture.Kitty {
		r, g, b, _ := o.Background.RGB()
		m.background = color.NRGBA{R: r, G: g, B: b}
	}
	if m.protocol == picture.Sixel {
		const most = 256
		m.colors = max(2, min(cmp.Or(f.SixelColors, most), most))
	}
	return m
}

// followMedium starts afresh if pictures must be drawn in another way from now on.
func (p *Painter) followMedium() {
	s := &p.screen
	if m := p.pictureOptions.medium(&s.features); p.pending.take(resendArt) || m != s.pictures.medium {
		if len(s.pictures.arts) > 0 {
			p.pending |= clearFirst
		}
		s.forgetArt()
		s.pictures.medium = m
		for y := range s.dirty {
			s.dirty[y] = true
		}
	}
}

// awaitArt follows a frame. It has the art made that was missing, and holds back the screens that
// it is for: otherwise a video would always be a frame ahead of its art, and never be seen.
func (p *Painter) awaitArt(now time.Time) {
	all := &p.screen.pictures
	awaits := func(row []vt.Cell) bool {
		return slices.ContainsFunc(row, func(c vt.Cell) bool { return all.awaited[c.Tile.Handle()] })
	}
	for _, f := range p.stage.feeds {
		waited := f.awaitsArt
		if f.awaitsArt = len(all.awaited) > 0 && slices.ContainsFunc(f.rows, awaits); waited && !f.awaitsArt && f.stale {
			p.wakeBy(now)
		}
	}
	switch {
	case p.makingArt:
	case len(all.missing) > 0:
		p.makeArt()
	case len(all.late) > 0:
		p.wakeBy(now)
	}
}

// makeArt starts on the missing art. Small pieces are made together, to be shown in one frame.
func (p *Painter) makeArt() {
	const batchPixels = 1 << 21
	all := &p.screen.pictures
	m, store, ids, pixels := all.medium, all.store, map[artKey]uint32{}, 0
	for key := range all.missing {
		effort := m.effort(key)
		ids[key] = all.newID()
		if pixels += effort.X * effort.Y; pixels >= batchPixels {
			break
		}
	}
	p.makingArt = true
	go func() {
		made := artCache{}
		for key, id := range ids {
			made[key] = m.make(key, id, store)
		}
		p.change(func() {
			if p.makingArt = false; m != all.medium {
				return
			}
			for key, a := range made {
				a.used, all.arts[key] = all.frame, a
			}
		})
	}()
}
