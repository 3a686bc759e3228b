package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/picture/kitty"
)

// doctorIn returns what berth doctor writes to a terminal that gives this answer to its queries.
func (sb *sandbox) doctorIn(answer string) string {
	master, tty, err := pty.Open()
	require.NoError(sb.t, err)
	defer master.Close()
	cmd := sb.command("doctor")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	doctor := sb.launch(cmd)
	require.NoError(sb.t, tty.Close())
	written := answerQueries(master, answer)
	assert.Zero(sb.t, doctor.wait().code, written)
	return written
}

// answerQueries reads a terminal until its program has gone, and answers once the last query has come.
func answerQueries(master *os.File, answer string) (written string) {
	buf := make([]byte, 4096)
	for {
		n, err := master.Read(buf)
		if written += string(buf[:n]); err != nil {
			return written
		}
		if strings.Contains(written, "\x1b[c") {
			_, _ = master.WriteString(answer)
			answer = ""
		}
	}
}

func TestDoctorNamesThePictureProtocol(t *testing.T) {
	t.Parallel()
	const plain, sixel = "\x1b[?62;22c", "\x1b[?62;4;22c"
	for name, terminal := range map[string]struct{ config, answer, want string }{
		"kitty":  {"", kitty.ProbeReply + sixel, `ok +pictures +kitty's protocol\r`},
		"sixel":  {"", sixel, `ok +pictures +sixel\r`},
		"iterm2": {"", "\x1bP>|WezTerm 1\x1b\\" + plain, `ok +pictures +iTerm2's protocol\r`},
		"plain":  {"", plain, `ok +pictures +coloured half blocks`},
		"silent": {"", "", `warn +pictures +coloured half blocks, since the terminal did not answer`},
		"off":    {`pictures = "off"`, sixel, `ok +pictures +none is shown, as the config says`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, "sh")
			sb.configure(terminal.config)
			assert.Regexp(t, terminal.want, sb.doctorIn(terminal.answer))
		})
	}
	findings, _ := newShellSandbox(t, "sh").doctor()
	assert.Contains(t, findings["pictures"].Detail, "not known")
}
