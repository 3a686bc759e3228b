package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// Each line is typed into a real shell that has loaded the script, and Tab must finish it.
func TestTabCompletes(t *testing.T) {
	t.Parallel()
	for shell, load := range map[string]string{
		"bash": `eval "$(berth completion bash)"`,
		"zsh":  "autoload -U compinit; compinit -u -D; source <(berth completion zsh)",
		"fish": "set -g fish_autosuggestion_enabled 0; berth completion fish | source",
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, shell)
			sb.configure("[env.staging]\nvars = { STAGE = \"staging\" }")
			sb.write("app/venv/pyvenv.cfg", "")
			sb.write("notes.txt", "")
			sb.setenv("PATH=" + sb.mkdir("tools") + ":" + filepath.Dir(sb.bin) + ":" + os.Getenv("PATH"))
			require.NoError(t, os.Chmod(sb.write("tools/zzprogram", "#!/bin/sh\n"), 0o700))
			sb.ok("run", "--name", "my logs", "--no-wait", "--", "sleep", "600")
			sb.do("rename-tab editor --target t1")
			sb.addJob("db:backup", "--every", "1d", "--", "true")
			sb.waitState("r1", "running")
			sb.write("Procfile", "web: true\n")
			sb.startup(load)

			s := sb.onScreen(100, 24, sb.program(testenv.Need(t, shell), "-i"))
			s.shows(prompt)
			for _, line := range [][2]string{
				{"capt", "capture"},
				{"run --if-busy q", "run --if-busy queue"},
				{"close ", "close t1"},
				{"do split-r", "do split-right"},
				{"do zoom --target main:ed", "do zoom --target main:editor"},
				{"do popup -- zzp", "do popup -- zzprogram"},
				{"do toggle-sync of", "do toggle-sync off"},
				{"do send-keys up ente", "do send-keys up enter"},
				{"do copy-mode matchi", "do copy-mode matching-bracket"},
				{"do restart-service w", "do restart-service web"},
				{"logs w", "logs web"},
				{"worktree add x -- zzp", "worktree add x -- zzprogram"},
				{"with-tmux -- zzp", "with-tmux -- zzprogram"},
				{"tmux has-", "tmux has-session"},
				{"wait t1 --status 'blocked,do", "wait t1 --status 'blocked,done'"},
				{"cancel ", "cancel r1"},
				{"wait r", "wait r1"},
				{"job log db:b", "job log db:backup"},
				{"run --env sta", "run --env staging"},
				{"run --env app/", "run --env app/venv"},
				{"open --cwd a", "open --cwd app/"},
				{"open --name m", `open --name my\ logs`},
				{"send t1 --keys alt+ente", "send t1 --keys alt+enter"},
				{"run -- zzp", "run -- zzprogram"},
				{"job add x --at now -- cat not", "job add x --at now -- cat notes.txt"},
				{"run --env=sta", "run --env=staging"},
				{"open --cwd=a", "open --cwd=app/"},
				{`open --name my\ l`, `open --name my\ logs`},
				{"open --name 'my l", "open --name 'my logs'"},
				{"run -c 'true; echo >evaluated' --env sta", "run -c 'true; echo >evaluated' --env staging"},
				{`run -c "$(touch evaluated)" --env sta`, `run -c "$(touch evaluated)" --env staging`},
			} {
				s.send("berth " + line[0] + "\t")
				s.shows("berth " + line[1])
				s.send("\x15") // ctrl+u
				s.hides("berth ")
			}
			assert.NoFileExists(t, sb.path("evaluated"))
		})
	}
}
