package server

import (
	"context"
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/proto"
)

func socketPair(t *testing.T) (ends [2]*net.UnixConn) {
	t.Helper()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	for i, fd := range fds {
		file := os.NewFile(uintptr(fd), "socket")
		conn, err := net.FileConn(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		unixConn, ok := conn.(*net.UnixConn)
		require.True(t, ok)
		ends[i] = unixConn
	}
	return ends
}

// Once a caller is greeted, silence means to it that the server may have acted.
func TestACallerThatWasGreetedIsAnsweredThoughTheServerStops(t *testing.T) {
	ends := socketPair(t)
	ctx, stop := context.WithCancel(t.Context())
	go new(Server).serve(ctx, ends[0])
	conn := proto.NewClient(ends[1])
	defer conn.Close()
	_, err := conn.ReadGreeting()
	require.NoError(t, err)

	stop()
	require.NoError(t, proto.Op[struct{}, struct{}]{Name: "unknown"}.Ask(conn, struct{}{}, nil))
	answer, err := conn.Receive()
	require.NoError(t, err)
	assert.Equal(t, proto.KindFailure, answer.Kind)
}
