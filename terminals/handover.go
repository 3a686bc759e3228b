package terminals

import (
	"cmp"
	"slices"
	"time"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

// handover is what a paused manager leaves its successor beyond the ordinary records, so that an
// upgrade loses no byte. It holds the terminals' contents, and never touches a disk.
type handover struct {
	Terminals map[ID]handedTerminal `json:"terminals"`
	Runs      map[RunID]handedRun   `json:"runs"`
	// Outputs are those that are not on the disk.
	Outputs map[uint64]record.Unsaved `json:"outputs,omitempty"`
}

type handedTerminal struct {
	Screen []byte `json:"screen"`
	// pictures is their encoding in pieces, which have PictureBytes in all.
	pictures     [][]byte
	PictureBytes int `json:"picture_bytes,omitzero"`
	// HeldOutput may be the start of a mark; Input has yet to be written to the pty.
	HeldOutput []byte          `json:"held_output,omitempty"`
	Input      []byte          `json:"input,omitempty"`
	Position   prompt.Position `json:"state"`
	Aside      bool            `json:"aside,omitzero"`
	AsideText  []byte          `json:"aside_text,omitempty"`
	Attempt    string          `json:"attempt,omitzero"`
	Stage      int             `json:"phase,omitzero"`
	LastRun    RunID           `json:"last_run,omitzero"`
	LastExit   *int            `json:"last_exit,omitzero"`
	LastUsed   time.Time       `json:"last_used"`
	Followed   []store.Text    `json:"agent,omitempty"`
	Status     handedStatus    `json:"status,omitzero"`
	// Vars are those that the terminal was opened with. TaskVars and ExtraVars are its task's.
	Vars      []store.Text `json:"vars,omitempty"`
	TaskVars  []store.Text `json:"task_vars,omitempty"`
	ExtraVars []store.Text `json:"extra_vars,omitempty"`
}

// handedStages are those that a hand-over tells apart, by their places here.
var handedStages = []stage{reprinting, pressed, begun, started}

type handedRun struct {
	Text   *plain.Filter `json:"text"`
	Stream *handedStream `json:"stream,omitzero"`
	// Caller is here too for a run that has finished, whose record no longer names it.
	Caller proc.Identity `json:"caller,omitzero"`
}

type handedStream struct {
	Format Format        `json:"format"`
	Styled *plain.Styled `json:"styled"`
	Raw    *plain.Raw    `json:"raw"`
	// Unread is what the caller may not have, from offset Base on.
	Unread []byte `json:"unread,omitempty"`
	Base   int64  `json:"base"`
	GapAt  int64  `json:"gap_at"`
}

// pausePatience is how long all output may stand still for a step that is under way. Closing a
// terminal whose programs resist takes about half of it.
const pausePatience = 10 * time.Second

// Pause stops all reading and writing, and returns what a successor needs to Recover exactly.
// Requests block until Resume, which must follow unless the process exits.
func (m *Manager) Pause() ([]byte, error) {
	// A terminal that is published meanwhile has a reader that the gate turns away by itself.
	if !m.shutGate(pausePatience, func() { m.setReadDeadlines(time.Now()) }) {
		return nil, fault.New(fault.Busy, "a terminal has been starting a run or closing for %v", pausePatience).
			WithHint("Try again when it has finished.")
	}
	h := handover{Terminals: map[ID]handedTerminal{}, Runs: map[RunID]handedRun{}}
	for _, t := range m.List() {
		t.save()
		h.Terminals[t.id] = t.handOver()
	}
	for _, r := range m.liveRuns() {
		r.update(func(*record.Run) {}) // the record notes how long the output is
		h.Runs[r.id] = r.handOver()
	}
	h.Outputs = m.records.Unsaved()
	return h.encode()
}

// Resume starts a manager that has recovered, or one whose successor failed.
func (m *Manager) Resume() {
	m.setReadDeadlines(time.Time{})
	steps := m.state.Change(func(s *managerState) { s.onResume = nil }).onResume
	m.setGate(gateOpen)
	m.step(func() {
		for _, step := range steps {
			step()
		}
	})
}

func (m *Manager) setReadDeadlines(deadline time.Time) {
	for _, t := range m.List() {
		if sh := t.process.Shell(); sh.Started() {
			_ = sh.Pty.SetReadDeadline(deadline) // it fails only once the pty is closed
		}
	}
}

func (t *Terminal) handOver() handedTerminal {
	p, q, k := t.prompt.State(), t.queue.Get(), t.task.Get()
	h := handedTerminal{
		Input:    t.keyboard.Unwritten(),
		Position: p.Position, Aside: p.PutBack != "", AsideText: []byte(p.PutBack),
		LastRun: q.lastRun, LastExit: q.lastExit, LastUsed: t.usage.Get().last, Followed: store.Texts(t.followed.Get().pending),
		Vars: store.Texts(t.spec.Vars), TaskVars: store.Texts(k.vars), ExtraVars: store.Texts(k.extraVars), Status: t.handOverStatus(),
	}
	h.Screen, h.pictures = screen.Read(&t.screen, vt.Emulator.Snapshot).EncodeApart()
	for _, piece := range h.pictures {
		h.PictureBytes += len(piece)
	}
	if sh := t.process.Shell(); sh.Started() {
		h.HeldOutput = sh.Scanner.Held
	}
	if a := q.active(); a != nil {
		next, _ := slices.BinarySearch(handedStages, a.stage()+1)
		h.Attempt, h.Stage = a.token, next-1
	}
	return h
}

func (t *Terminal) takeOver(h handedTerminal) {
	t.process.Shell().Scanner.Held = h.HeldOutput
	t.keyboard.Write(string(h.Input))
	t.prompt.Change(func(s *prompt.State) {
		if s.Position = h.Position; h.Aside {
			s.PutBack = cmp.Or(string(h.AsideText), shell.Key)
		}
	})
	t.queue.Set(queueState{lastRun: h.LastRun, lastExit: h.LastExit})
	t.usage.Change(func(u *usage) { u.last = h.LastUsed })
	t.followed.Change(func(f *followedVars) { f.pending = store.Strings(h.Followed) })
}

func (r *Run) handOver() handedRun {
	h := handedRun{Text: &r.output.text, Caller: r.request.Caller}
	r.changeBuffer(func(b *buffer) {
		s := r.output.stream
		h.Stream = &handedStream{Format: s.format, Styled: &s.styled, Raw: &s.raw, Unread: slices.Concat(b.taken, b.pending), Base: b.base, GapAt: b.gapAt}
	})
	return h
}

func (r *Run) takeOver(h handedRun) {
	if r.request.Caller = h.Caller; h.Text != nil {
		r.output.text = *h.Text
	}
	if old := h.Stream; old != nil && old.Styled != nil && old.Raw != nil {
		s := newStream(r, old.Format, buffer{pending: old.Unread, base: old.Base, gapAt: old.GapAt, text: r.Output().Size()})
		s.styled, s.raw, r.output.stream = *old.Styled, *old.Raw, s
	}
}
