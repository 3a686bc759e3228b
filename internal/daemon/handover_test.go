package daemon

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// What one server says to the next is read whole or refused.
func FuzzHandover(f *testing.F) {
	f.Add([]byte(`{"version":1,"arrival":"upgraded","socket":"/s","state":{"base64":"L/8="},"config":"/c","installed":"/b"}`))
	f.Add([]byte(`{"version":1,"notices":["lost"]}`))
	f.Add([]byte(`{"version":1,"error":{}}`))
	f.Add([]byte("\x00\x00\x00\x00\x00\x00\x00\x02hi"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if h, ok := parseHandover(data); ok {
			again, ok := parseHandover(h.encode())
			require.True(t, ok)
			require.Equal(t, h, again)
		}
		if r, err := readReport(bytes.NewReader(data)); err == nil {
			require.True(t, r.Version > 0 || r.Error != nil)
		}
		require.True(t, bytes.Contains(data, readPausedState(bytes.NewReader(data))))

		var sent bytes.Buffer
		writePausedState(&sent, data)
		require.Nil(t, readPausedState(bytes.NewReader(sent.Bytes()[:sent.Len()-1])))
		require.Equal(t, string(data), string(readPausedState(&sent)))
	})
}
