package vt

import (
	"encoding/binary"
	"image"
	"slices"

	"berth/internal/picture"
)

// savedPictures is the form in which the live part of a saved screen lists placements and names.
// They refer to images by number, and each image is a blob that starts with its number.
type savedPictures struct {
	placements []savedPlacement
	names      []savedName
}

type savedPlacement struct {
	placement
	image uint32
}

type savedName struct{ id, number, image uint32 }

// imageBlob is an image's number on file, and its Blob.Serial.
type imageBlob struct {
	number uint32
	serial uint64
}

// savedImage has the pixels as they were, since the image may be gone by the time that it is written.
type savedImage struct {
	imageBlob
	encoded []byte
}

// header returns what comes before the pixels in their blob.
func (img savedImage) header() []byte {
	return binary.AppendUvarint(binary.AppendUvarint([]byte{byte(pictureBlob)}, uint64(img.number)), uint64(len(img.encoded)))
}

// snapshotPictures returns what there is to save. An image keeps its number and its serial from
// one snapshot to the next, and its number after a restart, so that it is written once.
func (e *native) snapshotPictures() (saved savedPictures, images []savedImage) {
	e.sweepPictures()
	all, known := &e.pictures, e.pictures.blobs
	all.blobs = nil
	for _, img := range all.images() {
		blob, ok := known[img]
		if !ok {
			all.lastImage++
			blob = imageBlob{all.lastImage, lastSerial.Add(1)}
		}
		all.noteBlob(img, blob)
		if encoded := img.Encoded(); encoded != nil {
			images = append(images, savedImage{blob, encoded})
		}
	}
	for _, p := range all.placements {
		saved.placements = append(saved.placements, savedPlacement{*p, all.blobs[p.Image].number})
	}
	for _, n := range all.names {
		saved.names = append(saved.names, savedName{n.id, n.number, all.blobs[n.Image].number})
	}
	return saved, images
}

func (all *pictures) noteBlob(img *picture.Image, blob imageBlob) {
	if all.blobs == nil {
		all.blobs = map[*picture.Image]imageBlob{}
	}
	all.blobs[img] = blob
}

func (c *codec) pictures(all *pictures, saved *savedPictures) {
	c.word(&all.lastSerial, &all.lastImage)
	list(c, &saved.placements, maxPlacements, func(p *savedPlacement) {
		z := uint32(p.z)
		c.word(&p.serial, &p.imageID, &p.placementID, &p.image, &z)
		p.z = int32(z)
		number(c, &p.kind, drawn, virtual)
		for _, point := range [...]*image.Point{&p.Source.Min, &p.Source.Max, &p.Target.Min, &p.Target.Max, &p.Cells, &p.Cell} {
			number(c, &point.X, 0, 1<<30)
			number(c, &point.Y, 0, 1<<30)
		}
	})
	list(c, &saved.names, maxPlacements, func(n *savedName) { c.word(&n.id, &n.number, &n.image) })
}

// word takes numbers of 32 bits, each as two halves.
func (c *codec) word(words ...*uint32) {
	for _, word := range words {
		low, high := *word&0xffff, *word>>16
		number(c, &low, 0, 0xffff)
		number(c, &high, 0, 0xffff)
		*word = high<<16 | low
	}
}

// loadImage reads a blob after its kind. An image that cannot be kept is left out.
func (e *native) loadImage(in *reader, images map[uint32]*picture.Image) {
	number, encoded := uint32(in.number()), in.sized()
	if e.options.Pictures == nil {
		return
	}
	img, err := picture.LoadImage(encoded)
	if err == nil {
		img, err = e.album().Add(img)
	}
	if err == nil {
		images[number] = img
		e.pictures.noteBlob(img, imageBlob{number, lastSerial.Add(1)})
	}
}

// restorePictures takes up the placements and names whose images were loaded.
func (e *native) restorePictures(saved savedPictures, images map[uint32]*picture.Image) {
	all, before := &e.pictures, uint32(0)
	for _, s := range saved.placements {
		p := s.placement
		if p.Image = images[s.image]; p.Image != nil && p.Check() == nil && p.serial > before && p.serial <= all.lastSerial {
			p.handle, before = e.album().Place(p.Placement), p.serial
			all.placements = append(all.placements, &p)
		}
	}
	for _, s := range saved.names {
		if img := images[s.image]; img != nil && s.id != 0 {
			all.names = append(all.names, namedImage{img, s.id, s.number})
		}
	}
}

// placementSerials lists the placements that have tiles in the block.
func (b *block) placementSerials() (serials []uint32) {
	for _, rec := range b.records() {
		for in := (reader{rest: rec.ops}); len(in.rest) > tileBytes; {
			switch opKind(in.number() & 7) {
			case opPen, opFill:
				in.pen()
			case opCluster, opWideCluster:
				in.byte()
			case opGap:
				in.number()
			case opMark:
				in.byte()
				in.number()
			case opTiles:
				in.number()
				serials = append(serials, tileOf(in.take(tileBytes)).serial)
			}
		}
	}
	slices.Sort(serials)
	return slices.Clone(slices.Compact(serials))
}
