package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/machine"
	"berth/internal/timelimit"
)

// exitPatience is how long the process on the pty may take to follow a channel that has closed.
const exitPatience = 2 * time.Second

// Connect waits until the far side of a started Command is up, however long a person takes over
// ssh's questions, writes files to a private folder there, and lets the far side run
// `sh FOLDER/launch FOLDER`. The caller ends ctx when the process on the pty has gone. A later
// server may call it again, however far this call came.
func Connect(ctx context.Context, far environ.Far, localDir string, files map[string][]byte) (machine.Machine, error) {
	c, err := awaitChannel(ctx, far, localDir)
	if err != nil {
		return nil, err
	}
	m := &farMachine{channel: c}
	if err := m.launch(ctx, files); err != nil {
		if fault.Is(err, fault.Lost) {
			// A wrapper that fails takes the channel with it, and what it printed on the pty tells why.
			select {
			case <-ctx.Done():
			case <-time.After(timelimit.Of(exitPatience)):
			}
		}
		c.close()
		return nil, err
	}
	return m, nil
}

// awaitChannel polls, since ssh tells of its login only by making the control socket.
func awaitChannel(ctx context.Context, far environ.Far, localDir string) (*channel, error) {
	for pause := time.Millisecond; ; pause = min(pause+pause/4, 200*time.Millisecond) {
		if _, err := os.Lstat(filepath.Join(localDir, controlFile)); far.SSH == "" || err == nil {
			if c, err := openChannel(localDir); !errors.Is(err, syscall.ENXIO) {
				return c, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, unanswered(ctx)
		case <-time.After(pause):
		}
	}
}

func (m *farMachine) launch(ctx context.Context, files map[string][]byte) error {
	// The empty line starts the second channel's command.
	r, err := m.channel.call(ctx, "can_look", "", script("agent.sh"))
	if err != nil {
		return err
	}
	if r.status != 0 {
		return fault.New(fault.BadEnvironment, "the other machine shows its processes neither in /proc nor through ps").
			WithHint("A sandbox with its own pids needs its own /proc, as bwrap's --proc /proc gives it.")
	}
	// All the files go in one round trip.
	lines := []string{"problems="}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		lines = append(lines, upload(files[name])...)
		lines = append(lines, "commit "+quoteAll([]string{name})+" || problems=1")
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if r, err = m.channel.call(ctx, `[ -z "$problems" ]`, lines...); err != nil {
		return err
	} else if r.status != 0 {
		return fault.New(fault.Storage, "cannot write berth's files on the other machine: is its disk full?")
	}
	// No reply is awaited: a shell that fails at once takes the channel with it. Opening the FIFO for
	// writing waits for its reader, so it is done only once.
	if err := m.channel.send("[ -e .gone ] || { true >.gone; echo >.go; }"); err != nil {
		return closed(nil)
	}
	return nil
}

// Reconnect takes up the channel of a terminal that an earlier server connected.
func Reconnect(localDir string) (machine.Machine, error) {
	c, err := openChannel(localDir)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", closed(nil), err)
	}
	// The earlier server may have been of another version, so the functions are defined afresh.
	m := &farMachine{channel: c}
	m.stale.Store(true)
	return m, nil
}
