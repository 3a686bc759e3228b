package proto

import "berth/internal/store"

// Attach lends the client's terminal, passed with the request, to the server:
//
//	server: AttachNews{Accepted}   the request is good; the terminal is still untouched
//	client: AttachNote{Lend}       it is in raw mode, and the server may use it
//	        notes and news, until the person or a note ends it
//	server: AttachReply            the server has let go of the terminal
var Attach = Op[AttachRequest, AttachReply]{
	Name: "attach", Traits: Traits{Talks: true},
	key: func(r AttachRequest) Key { return r.Key },
}

// AttachRequest says where a client starts.
type AttachRequest struct {
	Key Key `json:"key"`
	// Open starts at the key's owner, which is created if need be.
	Open bool `json:"open,omitzero"`
	// SessionName, with Open, starts in that session instead, which is made here if there is none.
	SessionName store.Text `json:"session_name,omitzero"`
	// Terminal is where to start otherwise; empty for the one used last.
	Terminal string `json:"terminal,omitzero"`
	// Resume marks a client that was attached before, whose Terminal may have closed since.
	Resume bool   `json:"resume,omitzero"`
	Inside Inside `json:"inside,omitzero"`
	// Session is the client's session id, which tells that it is inside even without variables.
	Session int `json:"session,omitzero"`
}

// AttachEvent is something that only the client can know.
type AttachEvent string

// The events. A server ignores those that it does not know.
const (
	Lend    AttachEvent = "lend"
	Resized AttachEvent = "resized"
	Recall  AttachEvent = "recall"
)

// AttachNote is a client's note.
type AttachNote struct {
	Event AttachEvent `json:"event"`
}

// AttachNews is a server's note.
type AttachNews struct {
	Remark
	Accepted bool `json:"accepted,omitzero"`
	// Focused is the terminal at which to resume.
	Focused string `json:"focused,omitzero"`
}

// Ending is why a client is not attached any more.
type Ending string

// The endings.
const (
	Detached  Ending = "detached"
	Emptied   Ending = "emptied"
	Stopped   Ending = "stopped"
	Suspended Ending = "suspended"
	Recalled  Ending = "recalled"
	// Switched is for a client inside one of the server's own terminals, which is never attached.
	Switched Ending = "switched"
)

// AttachReply says how it ended, and at which terminal.
type AttachReply struct {
	Ending   Ending `json:"ending"`
	Terminal string `json:"terminal,omitzero"`
}
