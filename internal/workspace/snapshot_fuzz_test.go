package workspace

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/store"
)

// Any saved tabs restore to sound ones, which can be saved again.
func FuzzSavedTabs(f *testing.F) {
	f.Add([]byte(`{"tabs":[{"name":"work","focus":3,"zoomed":true,"layout":{"columns":[{"share":0.5,"terminal":1},` +
		`{"share":0.5,"rows":[{"share":0.25,"terminal":3},{"share":0.75,"terminal":9}]}]}},{"focus":2,"layout":{"terminal":2}}],"focus":3}`))
	f.Add([]byte(`{"tabs":[{"layout":{"rows":[{"share":1e-320,"rows":[{"share":1e-320,"terminal":1},{"terminal":2}]},{"terminal":3}]}}]}`))
	f.Add([]byte(`{"sessions":[{"id":2,"name":"api"},{"id":2}],"tabs":[{"id":7,"session":2,"cols":1,"rows":9999999,` +
		`"layout":{"terminal":1},"asked":[{"terminal":1,"cols":-1},{"terminal":8}]},{"id":7,"session":9,"layout":{"terminal":2}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var snapshot Snapshot
		if json.Unmarshal(data, &snapshot) != nil {
			return
		}
		w := empty(Options{SessionIDs: &store.Counter{}, TabIDs: &store.Counter{}})
		w.restore(snapshot, []*pane{barePane(1), barePane(2), barePane(3), barePane(4)}, nil)
		require.Len(t, w.describe(), len(w.sessions))
		require.NoError(t, sound(w))
		_, err := json.Marshal(w.Snapshot())
		require.NoError(t, err)
	})
}
