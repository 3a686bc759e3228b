package server

import (
	"context"
	"fmt"
	"image"
	"io"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"berth/internal/config"
	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/picture"
	"berth/internal/proto"
	"berth/internal/vt"
	"berth/terminals"
	"berth/ui"
)

// replyGrace is how long after attaching a client that leaves waits for its terminal's replies,
// which would otherwise reach the shell that started it.
const replyGrace = 500 * time.Millisecond

// attachment is one client's Bubble Tea program, with its terminal:
//
//	terminal -> read -> ui.Model.Forward -> a program's pty     a key that is bound to nothing
//	                 -> Update -> paint.Painter.Show            all other input
//	a program's pty -> its screen -> paint.Painter -> terminal
//
// Neither way of an echo passes from one goroutine to another.
type attachment struct {
	outer    outerTerminal
	features paint.Features
	config   *config.Live
	painter  *paint.Painter
	pictures *picture.Store
	program  *tea.Program
	// refocused has a value after focused has changed.
	refocused chan struct{}
	// answered is closed once the terminal has answered every query.
	answered chan struct{}

	mu    sync.Mutex
	model *ui.Model
	// inFlight counts the events sent to Update and not yet handled, which no key may overtake.
	inFlight int
	look     vt.Outer
	// reportedCell is the terminal's answer to a query for the size of its cells.
	reportedCell image.Point
	focused      terminals.ID
	// ending is set when the model is to get no more input.
	ending proto.Ending
}

// The attachment's own messages.
type (
	inputMsg   struct{ input.Event }
	resizedMsg struct{}
	// lookMsg says that more is known of the terminal's colours or cells.
	lookMsg struct{}
)

func newAttachment(outer outerTerminal, vars []string, options ui.Options) *attachment {
	a := &attachment{
		outer: outer, features: paint.Detect(vars), config: options.Config, pictures: options.Manager.Pictures(),
		refocused: make(chan struct{}, 1), answered: make(chan struct{}),
	}
	options.Size = a.measure()
	a.painter = paint.New(outer, options.Size, a.features)
	a.showPictures()
	// Even without a renderer a program's ticker runs for half a second after each message. At one
	// frame a second that is a single tick.
	a.program = tea.NewProgram(a, tea.WithoutRenderer(), tea.WithFPS(1), tea.WithoutSignalHandler(),
		tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithEnvironment([]string{}), tea.WithColorProfile(colorprofile.TrueColor))
	options.Screen, options.Colors = a.painter, a.painter.Colors
	// The model calls these two with mu held.
	options.Suspend = func() {
		a.ending = proto.Suspended
		go a.program.Send(tea.QuitMsg{})
	}
	options.Focused = func(id terminals.ID) {
		a.focused = id
		select {
		case a.refocused <- struct{}{}:
		default:
		}
	}
	a.model = ui.New(options)
	return a
}

// run returns once the server has let go of the terminal.
func (a *attachment) run(ctx context.Context, c *caller, handingOver func() bool) (proto.AttachReply, error) {
	grace := time.Now().Add(replyGrace)
	ran, read := make(chan error, 1), make(chan struct{})
	go func() {
		_, err := a.program.Run()
		ran <- err
	}()
	go func() {
		defer close(read)
		a.read()
	}()

	defer context.AfterFunc(ctx, func() {
		if handingOver() {
			// What has been read is still delivered, and the rest waits for the successor.
			_ = a.outer.Close()
		} else {
			a.end(proto.Stopped)
		}
	})()

	err := a.follow(c, ran)
	a.end(proto.Detached)
	a.painter.Close()
	if parting := a.painter.Parting(); parting != nil {
		a.outer.TryWrite(parting)
	}
	if !handingOver() { // the rest of a paste goes to the successor, and must stay a paste
		a.model.EndPaste()
	}
	a.model.Close()
	if c.present.Err() != nil { // the client was killed, so nobody else is left to do this
		a.outer.TryWrite([]byte(a.features.Leave()))
	} else if !a.features.Console {
		select {
		case <-a.answered:
		case <-read:
		case <-time.After(time.Until(grace)):
		}
	}
	_ = a.outer.Close()
	<-read

	result := proto.AttachReply{Ending: a.ending, Terminal: idOrNone(a.focused)}
	if a.model.Emptied() {
		result.Ending = proto.Emptied
	}
	if err != nil {
		return result, fmt.Errorf("the interface failed, and every terminal is still open: %w", err)
	}
	return result, nil
}

// follow exchanges notes with the client until the program has ended.
func (a *attachment) follow(c *caller, ran <-chan error) error {
	for {
		select {
		case err := <-ran:
			return err
		case <-a.refocused:
			a.mu.Lock()
			news := proto.AttachNews{Focused: idOrNone(a.focused)}
			a.mu.Unlock()
			_ = proto.Send(c.conn, proto.KindNote, news) // a hang-up ends ctx
		case frame := <-c.notes:
			if event := eventOf(frame); event == proto.Resized {
				a.program.Send(resizedMsg{})
				a.program.Send(lookMsg{})
			} else if event == proto.Recall {
				a.end(proto.Recalled)
			}
		}
	}
}

// end ends the program. The first reason stands.
func (a *attachment) end(why proto.Ending) {
	a.mu.Lock()
	if a.ending == "" {
		a.ending = why
	}
	a.mu.Unlock()
	a.program.Send(tea.QuitMsg{})
}

// read hands out the terminal's input until it is closed, at either end.
func (a *attachment) read() {
	defer a.end(proto.Detached)
	defer a.outer.Favour()()
	reader := input.NewReader(a.outer.File, func() time.Duration { return a.config.Get().EscapeTime })
	if !a.features.Console {
		reader.Expect()
	}
	answered := sync.OnceFunc(func() { close(a.answered) })
	for {
		events, err := reader.Read()
		if err != nil {
			return
		}
		learned := false
		for _, event := range events {
			if reply, ok := event.(input.Reply); ok {
				learned = a.learn(reply.Raw) || learned
			} else if !a.forward(event) {
				a.program.Send(inputMsg{event})
			}
		}
		if learned {
			a.program.Send(lookMsg{})
		}
		if !reader.Expecting() {
			answered()
		}
	}
}

// learn takes a reply, and reports whether it told of colours or the size of a cell.
func (a *attachment) learn(reply string) bool {
	colors := a.painter.Colors()
	a.painter.Learn(reply)
	a.mu.Lock()
	defer a.mu.Unlock()
	if cell, ok := paint.CellSize(reply); ok {
		a.reportedCell = cell
		a.measure()
		return true
	}
	return paint.LearnColor(&a.look, reply) || a.painter.Colors() != colors
}

// forward reports whether the event was dealt with. If not, it must be sent to Update.
func (a *attachment) forward(event input.Event) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, mouse := event.(input.Mouse); a.ending != "" || !mouse && a.inFlight == 0 && a.model.Forward(event) {
		return true
	}
	a.inFlight++
	return false
}

func (a *attachment) measure() vt.Size {
	size, cell := a.outer.measure()
	a.noteCell(cell)
	return size
}

// Init implements tea.Model.
func (a *attachment) Init() tea.Cmd {
	a.mu.Lock()
	defer a.mu.Unlock()
	return tea.Batch(a.model.Init(), func() tea.Msg { return lookMsg{} })
}

// Update implements tea.Model.
func (a *attachment) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch m := msg.(type) {
	case tea.WindowSizeMsg: // Bubble Tea knows nothing of the terminal
		return a, nil
	case resizedMsg:
		size := a.measure()
		a.painter.Resize(size)
		msg = tea.WindowSizeMsg{Width: size.Cols, Height: size.Rows}
	case lookMsg:
		msg = a.look
	case inputMsg:
		a.inFlight--
		msg = m.Event
		if mouse, ok := m.Event.(input.Mouse); ok {
			mouse.CellWidth, mouse.CellHeight = a.look.CellWidth, a.look.CellHeight
			msg = mouse
		}
	}
	_, cmd := a.model.Update(msg)
	a.showPictures()
	return a, cmd
}

// View implements tea.Model. The model shows its scenes to the painter instead.
func (a *attachment) View() tea.View { return tea.View{} }
