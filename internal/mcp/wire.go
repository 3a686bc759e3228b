package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxCall bounds a message from the client, in bytes.
const maxCall = sdk.DefaultMaxLineLength

// wire stands between the client and the SDK, which would end the session at a message that is too
// long or malformed, and answers a cancelled call in all but the newest version of the protocol.
type wire struct {
	io.WriteCloser // to the client

	writing sync.Mutex
	// batches is set once the client has asked for a version of the protocol that has them. Only forward uses it.
	batches bool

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
			err = w.refuse(line, fmt.Errorf("the message is longer than %d MiB, so nothing was done: put large data in a file", maxCall>>20))
		} else if line = bytes.Trim(line, " \t\r\n"); len(line) > 0 {
			err = w.pass(to, line)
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

// pass hands a line to the SDK, or refuses it.
func (w *wire) pass(to io.Writer, line []byte) error {
	messages, batch, err := decodeLine(line)
	if err == nil && batch {
		err = w.checkBatch(messages)
	}
	if err != nil {
		return w.refuse(line, fmt.Errorf("the line is not a JSON-RPC message, so nothing was done: %w", err))
	}
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok {
			w.note(request)
		}
	}
	_, err = to.Write(append(line, '\n'))
	return err
}

func decodeLine(line []byte) (messages []jsonrpc.Message, batch bool, err error) {
	parts := []json.RawMessage{nil}
	if batch = bytes.HasPrefix(line, []byte("[")); batch {
		err = json.Unmarshal(line, &parts)
	} else {
		err = json.Unmarshal(line, &parts[0])
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		messages = append(messages, nil)
		messages[i], err = jsonrpc.DecodeMessage(parts[i])
	}
	return messages, batch, err
}

func (w *wire) checkBatch(messages []jsonrpc.Message) error {
	if !w.batches {
		return errors.New("this version of the protocol has no batches")
	} else if len(messages) == 0 {
		return errors.New("the batch is empty")
	}
	w.mu.Lock()
	used := maps.Clone(w.cancelled)
	w.mu.Unlock()
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if _, taken := used[request.ID]; taken {
				return fmt.Errorf("the id %v is in use", request.ID.Raw())
			}
			used[request.ID] = false
		}
	}
	return nil
}

// refuse answers a line with an error, unless it is a message that asks for no answer.
func (w *wire) refuse(line []byte, why error) error {
	if message, err := jsonrpc.DecodeMessage(line); err == nil && json.Valid(line) {
		if request, ok := message.(*jsonrpc.Request); !ok || !request.IsCall() {
			return nil
		}
	}
	// The SDK cannot write an id of null, which stands for one that could not be read.
	var refusal struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}
	refusal.Version, refusal.Error = "2.0", jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: abridged(why.Error(), maxMessage)}
	var call struct{ ID json.RawMessage }
	if json.Unmarshal(line, &call) == nil {
		refusal.ID = call.ID
	} else if !json.Valid(line) {
		refusal.Error.Code = jsonrpc.CodeParseError
	}
	data, err := json.Marshal(refusal)
	if err == nil {
		_, err = w.send(append(data, '\n'))
	}
	return err
}

// note keeps track of the protocol's version, and of calls and their cancellation.
func (w *wire) note(request *jsonrpc.Request) {
	var greeting struct{ ProtocolVersion string }
	if request.Method == "initialize" && json.Unmarshal(request.Params, &greeting) == nil {
		w.batches = greeting.ProtocolVersion == "2024-11-05" || greeting.ProtocolVersion == "2025-03-26"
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

// Write takes one line of the SDK's.
func (w *wire) Write(line []byte) (int, error) {
	messages, batch, _ := decodeLine(line)
	unwanted := false
	w.mu.Lock()
	for _, message := range messages {
		if response, ok := message.(*jsonrpc.Response); ok {
			unwanted = w.cancelled[response.ID] && !batch
			delete(w.cancelled, response.ID)
		}
	}
	w.mu.Unlock()
	if unwanted {
		return len(line), nil
	}
	return w.send(line)
}

func (w *wire) send(line []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.WriteCloser.Write(line)
}
