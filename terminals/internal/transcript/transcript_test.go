package transcript

import (
	"regexp"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestWaitSeesTheEndOfASectionThatAnotherFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var transcript Transcript
		found := make(chan []byte)
		go func() {
			match, _ := transcript.Wait(t.Context(), regexp.MustCompile(`last \w+`), func() []byte { return nil }, nil)
			found <- match
		}()
		synctest.Wait()
		transcript.current.Get().recent = []byte("last line\r\n") // as if the search had yet to wake for it
		transcript.Begin(Beginning{})
		require.Equal(t, "last line", string(<-found))
	})
}
