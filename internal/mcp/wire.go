package mcp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxCall bounds a message from the client, in bytes.
const maxCall = sdk.DefaultMaxLineLength

// wire stands between the client and the SDK, which would end the session at a message that is too
// long, and answers a cancelled call in all but the newest version of the protocol.
type wire struct {
	io.WriteCloser // to the client

	writing sync.Mutex

	mu sync.Mutex
	// cancelled has an entry for each call that the SDK has yet to answer.
	cancelled map[jsonrpc.ID]bool
}

func newWire(client io.WriteCloser) *wire {
	return &wire{WriteCloser: client, cancelled: map[jsonrpc.ID]bool{}}
}

// forward passes the client's messages, a line each, to the SDK until the client hangs up.
func (w *wire) forward(to io.Writer, from io.Reader) error {
	lines := bufio.NewReaderSize(from, 64<<10)
	for {
		line, tooLong, readErr := readMessage(lines)
		var err error
		if tooLong {
			err = w.refuse(line)
		} else {
			w.note(line)
			_, err = to.Write(line)
		}
		if readErr != nil || err != nil {
			if errors.Is(readErr, io.EOF) {
				return err
			}
			return errors.Join(readErr, err)
		}
	}
}

// readMessage reads a line. Of one that is too long it returns only the outline.
func readMessage(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	var long outline
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = lines.ReadSlice('\n')
		line = append(line, piece...)
		if tooLong = tooLong || len(line) > maxCall; tooLong {
			long.add(line)
			line = line[:0]
		}
	}
	if tooLong {
		line = long.kept
	}
	return line, tooLong, err
}

// outline keeps a JSON object without what is nested in its members: enough for a message's id,
// which may come before or after its arguments.
type outline struct {
	kept            []byte
	depth           int
	quoted, escaped bool
}

func (o *outline) add(p []byte) {
	for _, c := range p {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.escaped, o.quoted = c == '\\', c != '"'
		case c == '"':
			o.quoted = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.kept) < maxCall {
			o.kept = append(o.kept, c)
		}
	}
}

// refuse answers a message that was too long, unless it asked for no answer.
func (w *wire) refuse(outline []byte) error {
	refusal := &jsonrpc.Response{Error: &jsonrpc.Error{
		Code:    jsonrpc.CodeInvalidRequest,
		Message: fmt.Sprintf("the message is longer than %d MiB, so nothing was done: put large data in a file", maxCall>>20),
	}}
	if message, err := jsonrpc.DecodeMessage(outline); err == nil {
		request, ok := message.(*jsonrpc.Request)
		if !ok || !request.IsCall() {
			return nil
		}
		refusal.ID = request.ID
	}
	data, err := jsonrpc.EncodeMessage(refusal)
	if err == nil {
		_, err = w.send(append(data, '\n'))
	}
	return err
}

// note keeps track of calls and their cancellation.
func (w *wire) note(line []byte) {
	message, _ := jsonrpc.DecodeMessage(line) // what is amiss is for the SDK to say
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var params sdk.CancelledParams
	if request.IsCall() {
		w.cancelled[request.ID] = false
	} else if request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &params) == nil {
		id, _ := jsonrpc.MakeID(params.RequestID)
		if _, open := w.cancelled[id]; open {
			w.cancelled[id] = true
		}
	}
}

// Write takes one message of the SDK's.
func (w *wire) Write(line []byte) (int, error) {
	message, _ := jsonrpc.DecodeMessage(line)
	if response, ok := message.(*jsonrpc.Response); ok {
		w.mu.Lock()
		unwanted := w.cancelled[response.ID]
		delete(w.cancelled, response.ID)
		w.mu.Unlock()
		if unwanted {
			return len(line), nil
		}
	}
	return w.send(line)
}

func (w *wire) send(line []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.WriteCloser.Write(line)
}
