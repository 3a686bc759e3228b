package proto

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/store"
)

func socketPair(t *testing.T) (a, b *net.UnixConn) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	wrap := func(fd int) *net.UnixConn {
		file := os.NewFile(uintptr(fd), "socket")
		defer file.Close()
		conn, err := net.FileConn(file)
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn.(*net.UnixConn)
	}
	return wrap(fds[0]), wrap(fds[1])
}

func receiveRequest[Request, Reply any](t *testing.T, server *Conn, op Op[Request, Reply]) Request {
	greeting, err := server.ReadGreeting()
	require.NoError(t, err)
	require.Equal(t, Own(), greeting)
	frame, err := server.Receive()
	require.NoError(t, err)
	name, body, err := frame.Request()
	require.NoError(t, err)
	require.Equal(t, op.Name, name)
	request, err := op.DecodeRequest(body)
	require.NoError(t, err)
	return request
}

func TestRequestKeepsAnyBytesAndItsFile(t *testing.T) {
	a, b := socketPair(t)
	pipeOut, pipeIn, err := os.Pipe()
	require.NoError(t, err)
	defer pipeOut.Close()
	sent := RunRequest{
		Key:  Key{Dir: "caf\xe9", Vars: []store.Text{"A=\xff\n"}},
		Argv: []store.Text{"", "\xff", store.Text(strings.Repeat("\x01\xfe", 1<<20))},
	}
	go func() {
		defer pipeIn.Close()
		assert.NoError(t, Submit.Ask(NewClient(a), sent, pipeIn))
	}()

	server := NewServer(b)
	assert.Equal(t, sent, receiveRequest(t, server, Submit))
	file := server.TakeFile()
	require.NotNil(t, file)
	assert.Nil(t, server.TakeFile())
	_, err = file.WriteString("through the passed descriptor")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	got, err := io.ReadAll(pipeOut)
	require.NoError(t, err)
	assert.Equal(t, "through the passed descriptor", string(got))
}

func TestCloseReleasesAFileThatNobodyTook(t *testing.T) {
	a, b := socketPair(t)
	pipeOut, pipeIn, err := os.Pipe()
	require.NoError(t, err)
	defer pipeOut.Close()
	require.NoError(t, List.Ask(NewClient(a), None{}, pipeIn))
	require.NoError(t, pipeIn.Close())
	server := NewServer(b)
	receiveRequest(t, server, List)
	server.Close()
	_, err = pipeOut.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
	runtime.KeepAlive(server)
}

func TestOutputIsBinary(t *testing.T) {
	a, b := socketPair(t)
	require.NoError(t, NewServer(a).SendOutput([]byte("\x00\xff"), Position{Bytes: 1 << 40, Text: 7}))
	frame, err := NewClient(b).Receive()
	require.NoError(t, err)
	data, end, err := frame.Output()
	require.NoError(t, err)
	assert.Equal(t, "\x00\xff", string(data))
	assert.Equal(t, Position{Bytes: 1 << 40, Text: 7}, end)
}

// Every release has to write and read exactly these bytes.
func TestEternalForms(t *testing.T) {
	a, b := socketPair(t)
	conn, hello := NewClient(a), string(Own().append(nil))
	require.NoError(t, conn.Greet(Greeting{Protocol: 12, Release: "3.4.5"}))
	require.NoError(t, Stop.Ask(conn, None{}, nil))
	require.NoError(t, Send(conn, KindReply, StopReply{PIDs: []int{7}}))
	require.NoError(t, Upgrade.Ask(conn, UpgradeRequest{Binary: "/b"}, nil))
	require.NoError(t, Send(conn, KindFailure, fault.New(fault.Version, "m").WithHint("h")))
	conn.Close()
	got, err := io.ReadAll(b)
	require.NoError(t, err)
	assert.Equal(t, "berth 12 3.4.5\n"+
		hello+"Q\x00\x00\x00\x07stop\n{}"+
		"R\x00\x00\x00\x0c"+`{"pids":[7]}`+
		hello+"Q\x00\x00\x00\x17upgrade\n"+`{"binary":"/b"}`+
		"F\x00\x00\x00\x34"+`{"code":"version_mismatch","message":"m","hint":"h"}`, string(got))
}

func TestUnknownFields(t *testing.T) {
	_, err := Capture.DecodeRequest([]byte(`{"terminal":"t1","from_a_later_release":true}`))
	assert.ErrorIs(t, err, ErrUnknownField)
	_, err = Capture.DecodeRequest([]byte(`{"terminal":1}`))
	assert.ErrorIs(t, err, ErrGarbage)
	request, err := Upgrade.DecodeRequest([]byte(`{"from_a_later_release":true,"binary":"/b"}`))
	require.NoError(t, err)
	assert.Equal(t, store.Text("/b"), request.Binary)
}

func TestSizeLimit(t *testing.T) {
	a, _ := socketPair(t)
	err := SendInput.Ask(NewClient(a), SendRequest{Text: store.Text(strings.Repeat("x", maxRequest))}, nil)
	assert.True(t, fault.Is(err, fault.Limit), "%v", err)
	_, err = readFrame(bytes.NewReader(appendHeader(nil, KindRequest, maxRequest+1)), nil, maxRequest)
	assert.True(t, fault.Is(err, fault.Limit), "%v", err)
}

func TestGarbageIsRefusedWithoutWaitingForMore(t *testing.T) {
	for _, garbage := range []string{"G", "berth\n", "berth \n", "berth x 1\n", "berth 1 \x1b", "berth 1 " + strings.Repeat("x", maxGreeting)} {
		_, err := readGreeting(bufio.NewReader(strings.NewReader(garbage)))
		assert.ErrorIs(t, err, ErrGarbage, "%q", garbage)
	}
}

func TestPublicJSONHoldsOnlyStrings(t *testing.T) {
	const bad = "a\xffb"
	for _, value := range []any{
		Terminal{Env: bad, Cwd: bad, Name: bad, Title: bad, EnvLabel: bad}.Public(),
		Run{Env: bad, Cwd: bad, Name: bad, Job: bad, Output: bad}.Public(),
		Event{Env: bad, Cwd: bad, Name: bad}.Public(),
		ServerInfo{Socket: bad, StateDir: bad}.Public(),
	} {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		assert.NotContains(t, string(data), "base64")
		assert.Contains(t, string(data), "a\uFFFDb")
	}
}

// FuzzConnection reads bytes as either end of a connection would.
func FuzzConnection(f *testing.F) {
	frame := func(kind Kind, data string) string { return string(appendHeader(nil, kind, len(data))) + data }
	const hello = "berth 1 dev\n"
	f.Add([]byte(hello + frame(KindRequest, "run\n"+`{"key":{"dir":{"base64":"/w=="},"vars":["A=1"]},"argv":["x"],"resume":{"bytes":1},"timeout":5}`) + frame(KindNote, `"cancel"`)))
	f.Add([]byte(hello + frame(KindRequest, "wait-text\n"+`{"terminal":"t1","pattern":"^a+$","deadline":"2030-01-02T03:04:05Z"}`)))
	f.Add([]byte(hello + frame(KindRequest, "close\n"+`{"terminals":["t1"],"idle":0}`)))
	f.Add([]byte(hello + frame(KindNote, `{"run":"r1","waits_for":"r0"}`) + frame(KindOutput, strings.Repeat("\x01", 20)) + frame(KindReply, `{"run":{"state":"done","exit_code":0}}`)))
	f.Add([]byte(hello + frame(KindFailure, `{"code":"busy","message":"m"}`) + "Q\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := bufio.NewReader(bytes.NewReader(data))
		greeting, err := readGreeting(reader)
		if err != nil {
			return
		}
		require.NotContains(t, greeting.Release, "\x1b")
		for {
			f, err := readFrame(reader, nil, maxRequest)
			if err != nil {
				return
			}
			require.Contains(t, string(data), frame(f.Kind, string(f.Data)))
			_, _, _ = f.Output()
			_, _ = Decode[Progress](f)
			_, _ = Decode[RunReply](f)
			require.Error(t, f.Failure())
			if _, body, err := f.Request(); err == nil {
				survivesTheWire(t, Submit, body)
				survivesTheWire(t, Close, body)
				if request, err := WaitText.DecodeRequest(body); err == nil && len(request.Pattern) < 100 {
					_, _ = CompileText(request.Pattern)
				}
			}
		}
	})
}

// survivesTheWire checks that a request which is accepted is accepted again, unchanged, when it is passed on.
func survivesTheWire[Request, Reply any](t *testing.T, op Op[Request, Reply], body []byte) {
	request, err := op.DecodeRequest(body)
	if err != nil {
		return
	}
	encoded, err := json.Marshal(request)
	require.NoError(t, err)
	again, err := op.DecodeRequest(encoded)
	require.NoError(t, err)
	require.Equal(t, request, again)
}
