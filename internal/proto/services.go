package proto

import "berth/internal/store"

// The requests about a project's services. The notes of the first three are ServiceNews of each
// change, and they are answered once they have had their effect.
var (
	Up = Op[ServicesRequest, ServicesReply]{Name: "up", Traits: Traits{Starts: true, Repeatable: true}, key: ServicesRequest.key}
	// Restart starts services again as they were last defined, without reading the file.
	Restart = Op[ServicesRequest, ServicesReply]{Name: "restart", Traits: Traits{Starts: true, Repeatable: true}, key: ServicesRequest.key}
	Down    = Op[ServicesRequest, ServicesReply]{Name: "down", Traits: Traits{Repeatable: true}}
	// Services lists those that the server knows.
	Services = Op[ServicesRequest, ServicesReply]{Name: "services", Traits: Traits{Repeatable: true}}
	// Logs sends notes of type LogLines.
	Logs = Op[LogsRequest, None]{Name: "logs", Traits: Traits{Repeatable: true}}
)

// ServicesRequest names services of the project with a canonical root. No names stand for all.
type ServicesRequest struct {
	Root  store.Text   `json:"root"`
	Names []store.Text `json:"names,omitzero"`
	Vars  []store.Text `json:"vars,omitzero"`
	// Token makes the request safe to repeat.
	Token string `json:"token,omitzero"`
}

func (r ServicesRequest) key() Key {
	return Key{Env: "none", Dir: r.Root, CallerDir: r.Root, Vars: r.Vars}
}

// ServicesReply has all of the project's services.
type ServicesReply struct {
	Services []Service `json:"services"`
	// Setback is set if one has ended instead of coming up.
	Setback *Setback `json:"setback,omitzero"`
}

// ServiceState is waiting, starting, ready, done, failed or stopped.
type ServiceState string

// The states that a client treats apart.
const (
	ServiceStarting ServiceState = "starting"
	ServiceFailed   ServiceState = "failed"
	ServiceStopped  ServiceState = "stopped"
)

// Service is an entry of `berth ps --json`.
type Service struct {
	Name     string       `json:"name"`
	State    ServiceState `json:"state"`
	Terminal string       `json:"terminal"`
	Run      string       `json:"run"`
	Port     *int         `json:"port"`
	Restarts int          `json:"restarts"`
	ExitCode *int         `json:"exit_code"`
	Error    string       `json:"error"`
}

// Public returns the value itself, whose text is valid UTF-8.
func (s Service) Public() Service { return s }

// Setback is the JSON of a `berth up` that a service has failed.
type Setback struct {
	Failure
	Service  string `json:"service"`
	ExitCode *int   `json:"exit_code"`
	// Output is its last lines.
	Output string `json:"output"`
}

// ServiceNews is a service's new state, or else a remark.
type ServiceNews struct {
	Remark
	Service *Service `json:"service,omitzero"`
}

// LogsRequest asks for the output of services.
type LogsRequest struct {
	ServicesRequest
	Follow bool `json:"follow,omitzero"`
	// Last leaves out all but so many bytes of what each service has printed so far, unless it is zero.
	Last int64 `json:"last,omitzero"`
	// From says, by service, how much a caller who asks again has.
	From map[string]LogMark `json:"from,omitzero"`
}

// LogMark is a place in a service's log.
type LogMark struct {
	Run    uint64 `json:"run"`
	Offset int64  `json:"offset"`
}

// LogLines is a piece of a service's log.
type LogLines struct {
	Service string     `json:"service"`
	Text    store.Text `json:"lines"`
	End     LogMark    `json:"end"`
}
