package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyALikelySlipIsNear(t *testing.T) {
	valid := []string{"mouse", "attach", "focus-left", "ls", "run", "runs", "shell", "scrollback", "paste"}
	for word, want := range map[string]string{
		"mose": "mouse", "atach": "attach", "Focus_Lfet": "focus-left", "rn": "run", "rnus": "runs", "default_shell": "shell", "scrolbak": "scrollback",
		"status": "", "detach": "", "source-file": "", "ps": "", "make test": "", "": "",
	} {
		got, near := Nearest(word, valid)
		assert.Equal(t, want, got, word)
		assert.Equal(t, want != "", near, word)
	}
}
