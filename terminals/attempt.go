package terminals

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
	"berth/terminals/internal/prompt"
)

// A stage is how far an attempt has come.
type stage uint8

const (
	reprinting stage = iota // a tty in canonical mode has been asked for the half-typed line
	pressed                 // the shell has been asked to take the run
	refused                 // it showed a new prompt without doing so
	claimed                 // it took the run before berth could withdraw it
	begun                   // its first mark for the run has come
	started                 // the command is running
	concluding              // the result is being recorded
	over
)

// nextStages lists what may follow each stage. Marks can be lost in a crash, so some are skipped.
var nextStages = map[stage][]stage{
	reprinting: {pressed, refused, claimed, begun, started, concluding},
	pressed:    {refused, claimed, begun, started, concluding},
	refused:    {claimed, begun, started, concluding},
	claimed:    {begun, started, concluding},
	begun:      {started, concluding},
	started:    {concluding},
	concluding: {over},
}

// An origin says whether all of an attempt's marks can have come to this server.
type origin uint8

const (
	own          origin = iota
	adopted             // an earlier server made it, and the first marks may be lost
	adoptedEnded        // its end mark may be lost too
	checked             // it was adopted, and what was lost has been made up for
)

// An attempt is one try at starting a run in a shell. One that the shell has not claimed can be
// withdrawn, and the run tried again.
type attempt struct {
	run *Run
	// token is in the attempt's marks, and names its status file.
	token     string
	script    shell.Run
	pressedAt time.Time
	// interrupt and stall are the driver's.
	interrupt interruption
	stall     stall
	progress  locked.Value[progress]
}

type progress struct {
	stage  stage
	origin origin
	// echo is what the tty has echoed while reprinting; leftover is what that leaves on the screen.
	echo     []byte
	leftover string
	// erase are the keys that remove what berth has added to the half-typed line.
	erase string
	// replies are the screen's answers to the command's queries, until it is known to want them.
	replies []byte
	// activeAt is the time of the last output or key; lookAt, that of the next look for a command
	// that waits for input, or zero if berth has stopped looking.
	activeAt, lookAt time.Time
	// asked says that it has counted as waiting since then. If it prints again unanswered, it was
	// only pausing, and beat is for how long.
	asked bool
	beat  time.Duration
}

func (a *attempt) stage() stage { return a.progress.Get().stage }

// advance moves to a stage, and reports whether that may follow the present one.
func (a *attempt) advance(to stage) (allowed bool) {
	a.progress.Change(func(p *progress) {
		if allowed = slices.Contains(nextStages[p.stage], to); allowed {
			p.stage = to
		}
	})
	return allowed
}

// conclude ends an attempt, unless somebody else has. It asks for the result only then.
func (t *Terminal) conclude(a *attempt, result func() outcome) {
	if a.run.pipes != nil {
		a.run.pipes.drain(t)
	}
	if !a.advance(concluding) {
		return
	}
	t.use(time.Now(), false)
	t.prompt.Change(func(s *prompt.State) {
		if s.Enter(prompt.Returning); s.Kind == shell.Fish && a.script.History {
			s.MergeAt = time.Now().Truncate(time.Second).Add(time.Second + prompt.TypingPause)
		}
	})
	t.screen.Change(vt.Emulator.ResetModes)
	t.transcript.Unmute()
	t.keyboard.Release()
	ended := a.run.settle(result())
	t.screen.Draw("\x1b]133;D;" + strconv.Itoa(ended.Code) + "\a")
	t.finish(a.run, ended)
	a.advance(over)
}

// finish ends a run that has had its turn.
func (t *Terminal) finish(r *Run, result outcome) {
	if r.internal() {
		t.finishInternal(result)
		return
	}
	t.queue.setExit(&result.Code)
	if t.life.Phase() < lifecycle.Closing {
		ended := r.Record()
		ended.State, ended.ExitCode = result.State, &result.Code
		t.recordResult(statusOfRun(ended))
		defer t.announceStatus()
	}
	r.finish(result)
}

// statusOnFile reads the result that the shell wrote before it sent the end mark.
func (t *Terminal) statusOnFile(a *attempt) (outcome, bool) {
	var data []byte
	if sh := t.process.Shell(); sh.Reached() {
		data, _ = sh.ReadFile(a.token)
	}
	text, whole := strings.CutSuffix(string(data), "\n")
	text = text[strings.LastIndexByte(text, '\n')+1:] // the last line counts
	switch code, err := strconv.Atoi(text); {
	case !whole:
		return outcome{}, false
	case err == nil:
		return outcome{State: record.Done, Code: code}, true
	case shell.Problem(text) == shell.Leaving:
		return lost("the shell of terminal %s ended during the run", t.id), true
	}
	return t.unstarted(shell.Problem(text)), true
}
