package picture

import (
	"image"
	"maps"
	"slices"
	"sync"

	"berth/internal/memory"
)

// Store holds the pictures of all terminals of one server, within its limits. It is safe for
// concurrent use.
type Store struct {
	// turn is held while a large picture is decoded or scaled, so that memory is needed for one only.
	turn sync.Mutex

	mu                         sync.Mutex
	off                        bool
	terminalLimit, serverLimit int
	// images is in the order in which they go; bytes is their total.
	images     []kept
	bytes      int
	arriving   int
	placements map[Handle]placed
	lastHandle Handle
}

type kept struct {
	*Image
	owner *Album
	bytes int
}

type placed struct {
	Placement
	owner *Album
}

// NewStore returns a store that keeps so many bytes of images for one terminal, and for all.
func NewStore(terminalBytes, serverBytes int) *Store {
	return &Store{terminalLimit: terminalBytes, serverLimit: serverBytes, placements: map[Handle]placed{}}
}

// SetEnabled says whether new pictures are taken.
func (s *Store) SetEnabled(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.off = !on
}

// Enabled reports whether new pictures are taken. A nil Store takes none.
func (s *Store) Enabled() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.off
}

// Bytes returns what the images count as, all together.
func (s *Store) Bytes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bytes
}

// Placement looks a handle up. It is not ok once the placement or its image is gone.
func (s *Store) Placement(h Handle) (_ Placement, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, ok := s.placements[h]
	return p.Placement, ok && !p.Image.Gone()
}

// smallPixels is the size up to which a picture waits for no other: a full screen of 1920 by 1080.
const smallPixels = 1 << 21

// Work calls f, which needs memory for a picture of that size. Large ones take turns.
func (s *Store) Work(size image.Point, f func()) {
	if size.X*size.Y > smallPixels {
		s.turn.Lock()
		defer s.turn.Unlock()
	}
	f()
}

// drop removes the images that leave picks. It is asked oldest first, with the totals up to date.
func (s *Store) drop(leaves func(kept) bool) {
	s.images = slices.DeleteFunc(s.images, func(k kept) bool {
		if !leaves(k) {
			return false
		}
		s.bytes, k.owner.bytes = s.bytes-k.bytes, k.owner.bytes-k.bytes
		k.encoded.Store(nil)
		memory.NoteFreed(k.bytes)
		return true
	})
}

// Album is one terminal's part of a Store.
type Album struct {
	store *Store
	// bytes and arriving are its shares of the store's, and under the store's lock.
	bytes, arriving int
}

// NewAlbum returns an empty album, which must be closed.
func (s *Store) NewAlbum() *Album { return &Album{store: s} }

// Add keeps an image, at the cost of the oldest if need be. If the album has the same pixels
// already, it returns those instead.
func (a *Album) Add(img *Image) (*Image, error) {
	s := a.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.images, func(k kept) bool { return k.owner == a && k.digest == img.digest }); i >= 0 {
		same := s.images[i]
		s.images = append(slices.Delete(s.images, i, i+1), same)
		return same.Image, nil
	}
	cost := max(len(img.Encoded()), leastImageBytes)
	if cost > min(s.terminalLimit, s.serverLimit) {
		return nil, ErrTooLarge
	}
	s.drop(func(k kept) bool { return k.owner == a && a.bytes+cost > s.terminalLimit })
	s.drop(func(kept) bool { return s.bytes+cost > s.serverLimit })
	s.images, s.bytes, a.bytes = append(s.images, kept{img, a, cost}), s.bytes+cost, a.bytes+cost
	return img, nil
}

// Keep drops the album's images but for these.
func (a *Album) Keep(used map[*Image]bool) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	a.store.drop(func(k kept) bool { return k.owner == a && !used[k.Image] })
}

// Place gives a placement a handle, by which painters find it.
func (a *Album) Place(p Placement) Handle {
	s := a.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.lastHandle++; s.lastHandle == 0 || s.placements[s.lastHandle].owner != nil; {
		s.lastHandle++
	}
	s.placements[s.lastHandle] = placed{p, a}
	return s.lastHandle
}

// Remove ends a handle.
func (a *Album) Remove(h Handle) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	delete(a.store.placements, h)
}

// Hold says how many bytes of an unfinished picture the terminal has. If the server has no room
// for them it returns false, and takes them to be dropped.
func (a *Album) Hold(bytes int) bool {
	s := a.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arriving, a.arriving = s.arriving-a.arriving, 0
	if s.arriving+bytes > maxArrivingBytes {
		return false
	}
	s.arriving, a.arriving = s.arriving+bytes, bytes
	return true
}

// Close drops all that the album has.
func (a *Album) Close() {
	a.Keep(nil)
	a.Hold(0)
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	maps.DeleteFunc(a.store.placements, func(_ Handle, p placed) bool { return p.owner == a })
}
