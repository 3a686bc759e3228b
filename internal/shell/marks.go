package shell

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// MarkKind is what a mark says.
type MarkKind string

// The marks. Those of a run carry its token.
const (
	// NoMark is the kind of the zero Mark.
	NoMark MarkKind = ""
	// Hello comes once, after the user's start-up files, with the shell's kind and pid.
	Hello MarkKind = "hello"
	// Done follows every command, with its status. It ends a run that was cut short.
	Done MarkKind = "done"
	// BeforePrompt comes before a prompt is drawn, and Prompt once the shell reads a new command.
	BeforePrompt MarkKind = "before"
	Prompt       MarkKind = "prompt"
	// More says that the shell reads the rest of a command.
	More MarkKind = "more"
	// Exec says that the shell has a command and is about to execute it.
	Exec MarkKind = "exec"
	// KeyPressed answers Key, and says whether a half-typed line is still put aside.
	KeyPressed MarkKind = "key"
	// Begin says that the shell has claimed a run; Start and End enclose its output.
	Begin MarkKind = "begin"
	Start MarkKind = "start"
	End   MarkKind = "end"
	// Blocked says that direnv has not been allowed to load the .envrc of the run's directory.
	Blocked MarkKind = "blocked"
	// Unwind says that the shell is about to interrupt itself, and will print a newline.
	Unwind MarkKind = "unwind"
	// Fail says why a run, or the shell itself, could not be made ready.
	Fail MarkKind = "fail"
)

// Problem is the cause in a Fail mark.
type Problem string

// The problems.
const (
	NoDirectory   Problem = "directory"
	NoEnvironment Problem = "environment"
	SetupFailed   Problem = "setup"
	// Interrupted says that Ctrl-C or a signal came before the command started.
	Interrupted Problem = "interrupted"
	// Leaving is only in a status file: the shell itself exited during the run.
	Leaving Problem = "leaving"
)

// Mark is a message from a shell's integration.
type Mark struct {
	Kind    MarkKind
	Shell   Kind // Hello
	PID     int  // Hello
	Token   string
	Status  int     // Done, End
	Aside   bool    // KeyPressed
	Problem Problem // Fail
	// Early is set in a Prompt that comes before the shell has drawn its prompt and taken the tty.
	Early bool
}

const (
	markIntroducer = "\x1b]7433;"
	// maxMarkBody bounds what is held back while a mark is incomplete.
	maxMarkBody = 80
)

// Scanner separates a shell's marks from its other output. Marks with another nonce are just output.
type Scanner struct {
	prefix []byte
	// Held is the end of the input so far, which may turn out to be the start of a mark.
	Held []byte
}

// NewScanner returns a scanner for the marks that carry nonce.
func NewScanner(nonce string) *Scanner {
	return &Scanner{prefix: []byte(markIntroducer + nonce + ";")}
}

// Next returns the output up to the first mark, that mark, and the rest, which is for the next call.
func (s *Scanner) Next(p []byte) (output []byte, mark Mark, rest []byte) {
	if len(s.Held) > 0 {
		p, s.Held = append(s.Held, p...), nil
	}
	// Coloured output is full of escapes, so the search starts at a rarer byte.
	const skip = len("\x1b]")
	for from := 0; from+skip < len(p); {
		i := bytes.Index(p[from+skip:], s.prefix[skip:])
		if i < 0 {
			break
		}
		start := from + i
		from = start + 1
		if !bytes.HasPrefix(p[start:], s.prefix) {
			continue
		}
		after := p[start+len(s.prefix):]
		end := bytes.IndexAny(after[:min(len(after), maxMarkBody)], "\a\x1b")
		switch {
		case end >= 0 && after[end] == '\a':
			return p[:start], parseMark(string(after[:end])), after[end+1:]
		case end < 0 && len(after) < maxMarkBody:
			return s.hold(p, start), Mark{}, nil
		}
	}
	tail := max(0, len(p)-len(s.prefix))
	if i := bytes.LastIndexByte(p[tail:], '\x1b'); i >= 0 && bytes.HasPrefix(s.prefix, p[tail+i:]) {
		return s.hold(p, tail+i), Mark{}, nil
	}
	return p, Mark{}, nil
}

func (s *Scanner) hold(p []byte, from int) []byte {
	s.Held = bytes.Clone(p[from:])
	return p[:from]
}

// parseMark returns the zero Mark for a body that is not well formed.
func parseMark(body string) Mark {
	kind, args, _ := strings.Cut(body, ";")
	first, second, _ := strings.Cut(args, ";")
	mark := Mark{Kind: MarkKind(kind)}
	var err error
	switch mark.Kind {
	case Hello:
		mark.Shell = Kind(first)
		mark.PID, err = strconv.Atoi(second)
	case Done:
		mark.Status, err = strconv.Atoi(first)
	case End:
		mark.Token = first
		mark.Status, err = strconv.Atoi(second)
	case Begin, Start:
		mark.Token = first
	case KeyPressed:
		mark.Aside = first != ""
	case Fail:
		mark.Problem = Problem(first)
	case Prompt:
		mark.Early = first != ""
	case BeforePrompt, More, Exec, Blocked, Unwind:
	default:
		return Mark{}
	}
	if err != nil {
		return Mark{}
	}
	return mark
}

// WithoutJobNote removes zsh's note on a run's program that was killed or suspended. Unlike other
// shells, zsh writes it straight to the tty, and it quotes the run's file.
func WithoutJobNote(output []byte) []byte {
	job := bytes.Index(output, []byte("  ( __berth_find "))
	if job < 0 {
		return output
	}
	line := bytes.LastIndexByte(output[:job], '\n') + 1
	start := max(bytes.LastIndex(output[line:job], []byte("zsh: ")), bytes.LastIndexByte(output[line:job], '['), 0)
	_, after, _ := bytes.Cut(output[job:], []byte("\n"))
	return slices.Concat(output[:line+start], after)
}
