package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestTheTourGoesAsItIsWritten(t *testing.T) {
	for _, program := range []string{"bash", "git", "curl", "python3"} {
		testenv.Need(t, program)
	}
	page, err := os.ReadFile("../../docs/tour.md")
	require.NoError(t, err)
	var drawn []string
	require.NoError(t, asNewUser(func(u *user) error {
		return u.follow(string(page), func(name string) error {
			drawn = append(drawn, "../../docs/"+name)
			return nil
		})
	}))
	stored, err := filepath.Glob("../../docs/tour-*.svg")
	require.NoError(t, err)
	assert.ElementsMatch(t, stored, drawn, "run go run ./scripts/picture")
}
