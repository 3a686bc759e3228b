package proto

// ListSessions describes every session.
var ListSessions = Op[None, []Session]{Name: "sessions", Traits: Traits{Repeatable: true}}

// Session is an element of the JSON of `berth sessions`. Its text is valid UTF-8.
type Session struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Root   string `json:"root"`
	Branch string `json:"branch"`
	// Tabs counts its tabs, and Clients those that are in it.
	Tabs    int `json:"tabs"`
	Clients int `json:"clients"`
}
