package terminals

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"berth/internal/machine"
	"berth/internal/proc"
)

func TestAQuestionIsToldByTheScreenWhereTheKernelIsSilent(t *testing.T) {
	for _, test := range []struct {
		before          string
		canonical, asks bool
	}{
		{"(Pdb)", true, true}, {"Stage this hunk [y,n,q]?", true, true}, {"Name:", true, true}, {"? Pick one › Vue", false, true},
		{"Compiling...", true, false}, {"45%", true, false}, {"", true, false}, {"", false, false},
	} {
		look := machine.Look{Canonical: test.canonical, Echo: test.canonical, Processes: []machine.Process{{Input: proc.UnknownInput}}}
		asks, _ := asksQuestion(look, cursorPlace{before: test.before})
		assert.Equal(t, test.asks, asks, "%+v", test)
	}
}
