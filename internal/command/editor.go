package command

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/vt"
	"berth/keymap"
	"berth/terminals"
)

// editScript opens the file $2 in the editor of the person's own shell, at the line that $1 names
// if the editor is known to take that. A later server knows an editor's run by this very text.
const editScript = `e=${VISUAL:-${EDITOR:-vi}}; case /${e%% *} in */vi|*vim|*/nano|*/emacs*|*/micro|*/kak) ;; *) shift; esac; exec $e "$@"`

// sayIdle comes before editScript. An editor that a person has opened asks nothing of them, though its run waits for input.
const sayIdle = `printf '\033]7501;state=idle\033\\'; `

const editorName = "scrollback"

func editorActions() []Action {
	return []Action{{ID: keymap.EditScrollback, Params: []Param{showArg.Param}, Run: func(c *Call) error {
		return c.edit(ScrollbackOf(c.Pane.Terminal))
	}}}
}

// Edit is edit-scrollback for a text that the caller has, such as that of copy mode.
func (s Server) Edit(text *vt.Text, caller Caller) error {
	return (&Call{Server: s, Caller: caller}).edit(text)
}

// edit opens the end of a text in the caller's editor, in a tab that closes with it.
func (c *Call) edit(text *vt.Text) error {
	content := append(bytes.TrimRight(text.Capture(vt.CaptureOptions{Join: true}), "\n"), '\n')
	path, err := writePrivate(envvar.Get(c.Vars, "TMPDIR"), content)
	if err != nil {
		return fault.New(fault.Storage, "cannot save the scrollback for the editor: %v", err)
	}
	ticket, err := c.Manager.Submit(terminals.Request{
		Spec:   terminals.Spec{Dir: c.localDir(), Name: editorName, Vars: c.Vars, Size: c.Size, ByPerson: true},
		Argv:   []string{"sh", "-c", sayIdle + editScript, "sh", "+" + strconv.Itoa(bytes.Count(content, []byte{'\n'})), path},
		IfBusy: terminals.BusyNew, NoWait: true,
	})
	if err != nil {
		_ = os.Remove(path)
		return err
	}
	go cleanUpAfter(c.Manager, ticket.Run)
	c.result.Terminal = terminals.ID(ticket.Run.Record().Terminal)
	c.result.Made, _ = c.Manager.Get(c.result.Terminal) // nil if it has closed already
	if c.shows() {
		c.Workspace.ShowRun(c.Client, ticket.Run)
	}
	return nil
}

func writePrivate(dir string, content []byte) (string, error) {
	file, err := os.CreateTemp(dir, "berth-scrollback-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

// CleanUpAfterEditors takes over from an earlier server the removal of the editors' files and tabs.
// The record of runs says which there are, whether that server was upgraded, crashed or lost its power.
func CleanUpAfterEditors(manager *terminals.Manager) {
	for _, past := range manager.Runs() {
		if past.Name != editorName || len(past.Argv) != 6 || !strings.HasSuffix(string(past.Argv[2]), editScript) {
			continue
		}
		if run, err := manager.Run(terminals.RunID(past.ID)); err == nil {
			go cleanUpAfter(manager, run)
		}
	}
}

func cleanUpAfter(manager *terminals.Manager, run *terminals.Run) {
	<-run.Done()
	ended := run.Record()
	_ = os.Remove(string(ended.Argv[len(ended.Argv)-1])) // an earlier server may have done so
	// After a failure the tab stays, to show why, and so does one that has a later editor.
	if ended.State == record.Done && ended.ExitCode != nil && *ended.ExitCode == 0 {
		if t, err := manager.Get(terminals.ID(ended.Terminal)); err == nil && t.Info().Run <= terminals.RunID(ended.ID) {
			t.Close()
		}
	}
}
