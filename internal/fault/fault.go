// Package fault owns berth's errors: each has a code for programs, a cause for people and,
// where there is one, the next step.
package fault

import (
	"errors"
	"fmt"
	"syscall"
)

// Code is the error_code of the JSON output. Codes may be added, never renamed.
type Code string

// The codes.
const (
	Internal       Code = "internal"
	Usage          Code = "usage"
	BadConfig      Code = "bad_config"
	BadDirectory   Code = "bad_directory"
	BadEnvironment Code = "bad_environment"
	BadShell       Code = "bad_shell"
	NoProgram      Code = "no_such_program"
	NoTerminal     Code = "no_such_terminal"
	Ambiguous      Code = "ambiguous_target"
	NoRun          Code = "no_such_run"
	NoJob          Code = "no_such_job"
	NoService      Code = "no_such_service"
	ServiceFailed  Code = "service_failed"
	JobExists      Code = "job_exists"
	SessionExists  Code = "session_exists"
	NoServer       Code = "no_server"
	NoClient       Code = "no_client"
	Version        Code = "version_mismatch"
	Busy           Code = "busy"
	NotReady       Code = "not_ready"
	Closed         Code = "terminal_closed"
	Stopping       Code = "server_stopping"
	Timeout        Code = "timeout"
	Cancelled      Code = "cancelled"
	Suspended      Code = "suspended"
	RunEnded       Code = "run_ended"
	Lost           Code = "lost"
	Unsupported    Code = "unsupported"
	Limit          Code = "limit"
	Git            Code = "git_failed"
	Uncommitted    Code = "uncommitted_changes"
	SetupFailed    Code = "setup_failed"
	Storage        Code = "storage"
)

// Error is a failure that a user may see.
type Error struct {
	Code Code `json:"code"`
	// Message names the cause, in lower case and without a full stop.
	Message string `json:"message"`
	// Hint is the next step as a whole sentence, or empty.
	Hint string `json:"hint,omitempty"`
}

// New formats an error's message as fmt.Sprintf does. If an argument is an error that says that no
// descriptor was left, the code is Limit whatever was being opened.
func New(code Code, format string, args ...any) *Error {
	for _, arg := range args {
		if err, ok := arg.(error); ok && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)) {
			code = Limit
		}
	}
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of the error that also names the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: e.Message, Hint: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// From gives any error a code, keeping the code and hint of a wrapped Error. It maps nil to nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: inner.Code, Message: err.Error(), Hint: inner.Hint}
	}
	return New(Internal, "%v", err)
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	inner, ok := errors.AsType[*Error](err)
	return ok && inner.Code == code
}
