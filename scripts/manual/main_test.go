package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/cli"
	"berth/internal/command"
	"berth/internal/testenv"
)

func TestManShowsTheHelpAsItIsWritten(t *testing.T) {
	man, folder := testenv.Need(t, "man"), t.TempDir()
	require.NoError(t, writePages(cli.Root(), folder))
	for name, texts := range map[string][]string{
		"berth":         {"Run a command and get its result berth-cancel(1)", "berth-run(1)", "--server NAME", "docs/tour.md"},
		"berth-do":      {"Floats berth-do-float-pane(1)"},
		"berth-job":     {"berth-job-add(1)"},
		"berth-run":     {"berth run [flags] (-- CMD [ARG...] | -c LINE)", "-e, --set VAR=VALUE", "berth run -c 'make 2>&1 | tail'"},
		"berth-job-add": {"--cron", "SEE ALSO berth-job(1)"},
	} {
		shown, err := exec.Command(man, filepath.Join(folder, name+".1.gz")).Output()
		require.NoError(t, err)
		for _, text := range texts {
			assert.Contains(t, strings.Join(strings.Fields(string(shown)), " "), text)
		}
	}
}

func TestEveryActionHasAPageWithItsArguments(t *testing.T) {
	for _, action := range command.Actions() {
		cmd, _, err := cli.Root().Find([]string{"do", action.Name})
		require.NoError(t, err)
		require.Equal(t, "berth-do-"+action.Name, pageName(cmd))
		assert.True(t, cmd.IsAvailableCommand(), "%s gets no page", action)
		for _, p := range action.Params {
			assert.Contains(t, page(cmd), escaper.Replace(p.String()), action)
			assert.Contains(t, page(cmd), escaper.Replace(p.Help), action)
		}
	}
}

func TestAPageHasNoEmptySection(t *testing.T) {
	assert.NotContains(t, page(&cobra.Command{Use: "bare", Short: "Does nothing"}), "EXAMPLES")
}
