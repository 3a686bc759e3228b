package proto

import (
	"berth/internal/project"
	"berth/internal/store"
)

// The requests about a project's file.
var (
	// Trusted tells the server that a caller has changed what is accepted of a project.
	Trusted = Op[TrustedRequest, None]{Name: "trusted", Traits: Traits{Repeatable: true}}
	// Survey describes a project's session for a new file.
	Survey = Op[SurveyRequest, SurveyReply]{Name: "survey", Traits: Traits{Repeatable: true}}
)

// TrustedRequest names a project, and the name that its file gave its session before.
type TrustedRequest struct {
	Root       store.Text `json:"root"`
	FormerName string     `json:"former_name,omitzero"`
}

// SurveyRequest names a project, and the services that its file will have.
type SurveyRequest struct {
	Root     store.Text `json:"root"`
	Services []string   `json:"services,omitzero"`
	Inside   Inside     `json:"inside,omitzero"`
}

// SurveyReply has a name only for a session that a person has named.
type SurveyReply struct {
	Name string        `json:"name,omitzero"`
	Tabs []project.Tab `json:"tabs,omitzero"`
}
