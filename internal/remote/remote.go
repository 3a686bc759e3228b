// Package remote owns the way to a shell on another machine: through OpenSSH, or through a wrapper
// command such as `docker exec` or `bwrap`. The far side needs a POSIX sh and its utilities.
//
// Beside the tty there is a second channel, on which a plain sh over there answers requests:
//
//	pty                      -> ssh -tt, the wrapper           -> tty.sh -> wait.sh -> the shell
//	FIFOs: requests, replies -> ssh through the first one's    -> channel.sh -> sh with agent.sh
//	                            control socket, a second call
//	                            of the wrapper, or descriptors
//	                            that the first call inherits
//
// The process on the pty starts both and holds the FIFOs open, so the channel lasts exactly as long
// as the connection, and any later server can take it up by opening them. Only fixed scripts and a
// folder's name appear on command lines.
package remote

import (
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/fifo"
)

// The files in the terminal's private folder on this machine.
const (
	requestsFile = "requests"
	repliesFile  = "replies"
	controlFile  = "control"
)

//go:embed scripts
var scripts embed.FS

// script gives a script without its comments and indentation.
func script(name string) string {
	data, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err) // the names are this package's own
	}
	var b strings.Builder
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimLeft(line, "\t"); line[0] != '#' && line[0] != '\n' {
			b.WriteString(line)
		}
	}
	return b.String()
}

// oneLine gives a script that passes through the far user's login shell between single quotes. To
// suit csh and fish, it has no newline, single quote, backslash or exclamation mark.
func oneLine(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(script(name), "\n", " "))
}

// Command prepares localDir, the terminal's private folder, and gives the program and arguments to
// start on the pty. ssh and wrappers are looked up in the PATH that it is started with.
func Command(far environ.Far, localDir string) ([]string, error) {
	if err := prepare(localDir); err != nil {
		return nil, fault.New(fault.Storage, "cannot prepare the connection: %v", err)
	}
	folder := "berth-" + strings.ToLower(rand.Text()[:16])
	onTTY := []string{"sh", "-c", oneLine("tty.sh"), "sh", folder, oneLine("wait.sh")}
	onChannel := []string{"sh", "-c", oneLine("channel.sh"), "sh", folder}
	var first, second []string
	if far.SSH != "" {
		first, second = sshCommands(far, onTTY, onChannel)
	} else if noTTY := wrapperWithoutTTY(far); noTTY != nil {
		first, second = slices.Concat(far.Wrapper, onTTY), slices.Concat(noTTY, onChannel)
	} else {
		first = slices.Concat(far.Wrapper, onTTY, []string{oneLine("channel.sh")})
	}
	return append([]string{"/bin/sh", "-c", script("near.sh"), "berth", localDir, quoteAll(second)}, first...), nil
}

func prepare(localDir string) error {
	if err := os.Remove(filepath.Join(localDir, controlFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return cmp.Or(fifo.Make(filepath.Join(localDir, requestsFile)), fifo.Make(filepath.Join(localDir, repliesFile)))
}

// sshCommands makes the tab's connection the master of the second, which therefore asks for no
// password again. ssh takes the first value of an option, so what berth depends on comes before the
// user's arguments, and what is merely its default after them.
func sshCommands(far environ.Far, onTTY, onChannel []string) (first, second []string) {
	command := func(own []string, remote []string) []string {
		return slices.Concat([]string{"ssh", "-e", "none", "-S", controlFile}, own,
			[]string{"-o", "ControlPersist=no", "-o", "RemoteCommand=none"}, far.SSHArgs,
			[]string{"-o", "ServerAliveInterval=15", "--", far.SSH, "exec " + quoteAll(remote)})
	}
	first = command([]string{"-tt", "-o", "ControlMaster=yes"}, onTTY)
	second = command([]string{"-T", "-o", "ControlMaster=no", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes",
		"-o", "ForwardAgent=no", "-o", "ForwardX11=no", "-o", "PermitLocalCommand=no"}, onChannel)
	return first, second
}

// wrapperWithoutTTY gives the wrapper for the second channel, or nil if that is to inherit its
// descriptors. The container tools pass on none, and all spell the tty's option alike.
func wrapperWithoutTTY(far environ.Far) []string {
	if len(far.WrapperNoTTY) > 0 {
		return far.WrapperNoTTY
	}
	exec := slices.Index(far.Wrapper, "exec")
	if exec < 0 || !slices.Contains([]string{"docker", "podman", "nerdctl", "kubectl", "oc"}, filepath.Base(far.Wrapper[0])) {
		return nil
	}
	words := slices.Clone(far.Wrapper[:exec+1])
	if slices.Contains(words, "compose") {
		words = append(words, "-T")
	}
	for _, word := range far.Wrapper[exec+1:] {
		switch word {
		case "-t", "--tty":
		case "-it", "-ti":
			words = append(words, "-i")
		default:
			words = append(words, word)
		}
	}
	return words
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
