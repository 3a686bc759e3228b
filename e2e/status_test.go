package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type statusJSON struct {
	State, Kind, App, Message string
	Progress                  *int
}

type describedJSON struct {
	ID, Session, Tab, Program string
	ProgramTitle              string `json:"program_title"`
	CurrentCwd                string `json:"current_cwd"`
	Status                    *statusJSON
}

func (sb *sandbox) described(id string) describedJSON {
	sb.t.Helper()
	all := decode[[]describedJSON](sb.t, sb.ok("ls", "--json"))
	i := slices.IndexFunc(all, func(d describedJSON) bool { return d.ID == id })
	require.GreaterOrEqual(sb.t, i, 0, id)
	return all[i]
}

// hasStatus waits for a state, or with "" for none.
func (sb *sandbox) hasStatus(id, state string) {
	sb.t.Helper()
	sb.eventually(id+" has the status "+state, func() bool {
		status := sb.described(id).Status
		return status == nil && state == "" || status != nil && status.State == state
	})
}

// agent opens a terminal whose program runs each line that it is sent.
func (sb *sandbox) agent(name string) string {
	sb.t.Helper()
	id := sb.open("--name", name).ID
	sb.ok("send", id, "--enter", `sh -c 'echo agent-$((1+1)); while read -r line; do eval "$line"; done'`)
	sb.waitCapture(id, "agent-2")
	return id
}

// followFocus returns a function that waits until the latest change of focus is to a terminal.
func (sb *sandbox) followFocus() func(terminal string) {
	events := sb.start("events")
	events.waitStdout("listening")
	return func(terminal string) {
		sb.t.Helper()
		sb.eventually("the focus is on "+terminal, func() bool {
			moves := regexp.MustCompile(`.*"focus_changed".*\n`).FindAllString(events.stdout.String(), -1)
			return moves != nil && decode[locationJSON](sb.t, moves[len(moves)-1]).Terminal == terminal
		})
	}
}

func TestStatusIsReportedListedAndWaitedFor(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	id := sb.open().ID
	assert.Equal(t, describedJSON{ID: id, Session: "s1", Tab: "w1", Program: "bash", CurrentCwd: sb.dir}, sb.described(id))
	assert.Contains(t, sb.ok("ls", "--json"), `"status":null`)

	sub, waiter := sb.mkdir("sub"), sb.start("wait", id, "--status", "Blocked, error", "--json")
	sb.ok("send", id, "--enter", `cd sub; printf '\033]2;mine\a'; `+sb.bin+` status blocked --kind auth --progress 40 --app ci --message $'\e[2J$(x)\n\xff'; cat`)
	want := `{"state":"blocked","kind":"auth","app":"ci","message":"[2J$(x) \ufffd","progress":40}`
	assert.JSONEq(t, `{"terminal":"t1","status":`+want+`,"error":"","error_code":"","hint":""}`, waiter.wait().stdout)
	sb.eventually("cat runs", func() bool { return sb.described(id).Program == "cat" })
	assert.Equal(t, describedJSON{id, "s1", "w1", "cat", "mine", sub, new(decode[statusJSON](t, want))}, sb.described(id))

	sb.ok("status", "done", "--message", "All green")
	assert.Equal(t, "done All green\n", sb.ok("wait", id, "--status", "done"))
	sb.ok("send", id, "--enter", "next")
	late := sb.berth("wait", id, "--status", "done", "--timeout", "0")
	assert.Equal(t, 124, late.code)
	assert.Contains(t, late.stderr, "t1 has no status, not done")

	sb.ok("status", "working", "--target", id)
	sb.ok("send", id, "--keys", "ctrl+d")
	sb.hasStatus(id, "")
	sb.berth("run", "--", "false")
	assert.Equal(t, "error exit 1: false\n", sb.ok("wait", id, "--status", "error"))
	sb.ok("status", "clear")
	assert.Nil(t, sb.described(id).Status)

	for words, cause := range map[string]string{
		"status busy": "is not a state", "status done --kind auth": "only with blocked", "status blocked --kind x": "no kind is named",
		"status working --progress 101": "from 0 to 100", "status done --progress 1": "only with working", "status clear --message x": "neither",
		"status done --target t9": "no terminal t9", "wait t1 --status done,": "is not a state", "wait t1 --status done --text x": "--text",
	} {
		refused := sb.berth(strings.Fields(words)...)
		assert.NotZero(t, refused.code, words)
		assert.Contains(t, refused.stderr, cause, words)
	}
}

func TestStatusSurvivesAnUpgradeAndACrash(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	asks, rang := sb.agent("asks"), sb.agent("rang")
	sb.ok("status", "blocked", "--message", "Go on?", "--target", asks)
	sb.ok("send", rang, "--enter", `printf '\033]9;Look\a'`)
	sb.hasStatus(rang, "blocked")
	going := sb.run("--no-wait", "--name", "going", "--", "sleep", "600").Terminal
	sb.hasStatus(going, "working")
	waiter := sb.start("wait", asks, "--status", "done")

	sb.ok("upgrade")
	assert.Equal(t, &statusJSON{State: "blocked", Message: "Go on?"}, sb.described(asks).Status)
	assert.Equal(t, &statusJSON{State: "blocked", Message: "Look"}, sb.described(rang).Status)
	assert.Equal(t, &statusJSON{State: "working", Message: "sleep 600"}, sb.described(going).Status)

	sb.ok("send", asks, "--enter", "echo saved-$((1+1))")
	sb.waitScreensSaved(map[string]string{asks: "saved-2"})
	sb.crash()
	assert.Equal(t, &statusJSON{State: "blocked", Message: "Go on?"}, sb.described(asks).Status)
	assert.Equal(t, &statusJSON{State: "working", Message: "sleep 600"}, sb.described(going).Status)
	sb.ok("status", "done", "--target", asks)
	assert.Equal(t, "done\n", waiter.wait().stdout)
}

func TestOneKeyGoesToTheAgentThatAsks(t *testing.T) {
	sb, s := uiStart(t)
	agents := map[string]string{}
	for _, name := range []string{"rang", "done", "works", "asks", "failed"} {
		sb.mkdir(name + "/.git")
		sb.write(name+"/.git/HEAD", "ref: refs/heads/main\n")
		agents[name] = sb.in(sb.path(name)).agent(name)
	}
	require.NotEqual(t, sb.described(agents["asks"]).Session, sb.described("t1").Session)
	for name, report := range map[string][2]string{
		"rang": {`printf '\a'`, "blocked"}, "done": {sb.bin + " status done --app one", "done"}, "works": {`printf '\033]9;4;1;40\a'`, "working"},
		"asks":   {`for m in QQ== Qg== Qw==; do printf "\033]7501;state=blocked:kind=question:app=two:msg=$m\a"; sleep 0.01; done`, "blocked"},
		"failed": {sb.bin + " status error", "error"},
	} {
		sb.ok("send", agents[name], "--enter", report[0])
		sb.hasStatus(agents[name], report[1])
	}
	s.wrote("done: one is done\a")
	focusIs := sb.followFocus()
	for _, name := range []string{"asks", "rang", "failed", "done", "asks"} {
		s.send(prefix + "a")
		focusIs(agents[name])
		if name != "asks" {
			sb.hasStatus(agents[name], "")
		}
	}
	assert.Equal(t, 1, strings.Count(s.raw.String(), "asks: two has a question"))

	s.send("\x1b[O") // the person is in another window
	sb.eventually("a result waits while nobody looks", func() bool {
		sb.ok("status", "working", "--target", agents["asks"])
		sb.ok("status", "done", "--app", "away", "--target", agents["asks"])
		return strings.Contains(s.raw.String(), "away is done") && sb.described(agents["asks"]).Status != nil
	})
	s.send("\x1b[I")
	sb.hasStatus(agents["asks"], "")
}

func TestEventsTellOfStatusesTabsAndClients(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	id, events := sb.agent("first"), sb.start("events")
	events.waitStdout("listening")
	s := uiAttach(sb, 80, 24, "attach")
	sb.ok("send", id, "--enter", `printf '\033]2;T\a\033]777;notify;A;B\a\a'`)
	events.waitStdout(`"status":null`)
	sb.do("new-session other --name second --show")
	sb.do("rename-tab third --target other")
	sb.do("rename-session renamed --target other")
	sb.do("move-tab --to main --target renamed")
	sb.do("close-tab --target w2")
	s.send(prefix + "d")
	events.waitStdout("client_detached")

	var got []string
	for line := range strings.Lines(events.stdout.String()) {
		e := decode[struct {
			Event, Session, Tab, Terminal, Name, Title, Message string
			Client                                              json.Number
			Status                                              *statusJSON
		}](t, line)
		if e.Status != nil {
			e.Message = e.Status.State + " " + e.Status.Message
		}
		got = append(got, strings.Join(strings.Fields(strings.Join([]string{e.Event, e.Client.String(), e.Session, e.Tab, e.Terminal, e.Name, e.Title, e.Message}, " ")), " "))
	}
	assert.Subset(t, got, []string{
		"title_changed s1 w1 t1 first T", "notification s1 w1 t1 first A B", "bell s1 w1 t1 first", "status_changed s1 w1 t1 first blocked A: B",
	})
	got = slices.DeleteFunc(got, func(e string) bool {
		kind, _, _ := strings.Cut(e, "_")
		return !slices.Contains([]string{"session", "tab", "client", "focus"}, kind)
	})
	assert.Equal(t, []string{
		"client_attached 1 s1 w1 t1", "session_opened s2 other", "tab_opened s2 w2 second", "focus_changed 1 s2 w2 t2", "tab_renamed s2 w2 third",
		"session_renamed s2 renamed", "tab_moved s1 w2 third", "focus_changed 1 s1 w2 t2", "session_closed s2 renamed",
		"focus_changed 1 s1 w1 t1", "tab_closed s1 w2 third", "client_detached 1 s1 w1 t1",
	}, got)
}

func TestMCPArrangesPanesAndWaitsForAnotherAgent(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	assert.JSONEq(t, `{"sessions":[]}`, agent.text("tree", `{}`, false))
	sb.write("app/berth.toml", "")
	sb.mkdir("app/sub")
	first := agent.call("run", `{"argv":["pwd"],"cwd":"app/sub","project":true,"session":"team"}`)
	assert.Equal(t, sb.path("app/sub")+"\n", first.Output)
	assert.Equal(t, sb.path("app"), sb.ls()[0].Cwd)
	other := agent.call("run", `{"command":"read -r task","name":"other","split":"down","show":true,"background":true}`).Terminal
	assert.JSONEq(t, `{"session":"s1","tab":"w1","terminal":"t3"}`, agent.text("do", `{"action":"split-right","args":["--name","$(a b)"],"target":"t1"}`, false))
	agent.text("do", `{"action":"rename-tab","args":["--","-work"],"target":"team"}`, false)
	assert.Contains(t, agent.text("wait", `{"terminal":"other","status":["blocked"]}`, false), `"kind":"question"`)

	type part struct {
		Name, Terminal string
		Focused        bool
		Status         statusJSON
		Tabs, Panes    []part
	}
	asks := statusJSON{State: "blocked", Kind: "question", Message: "read -r task"}
	assert.Equal(t, []part{{Name: "team", Status: asks, Tabs: []part{{Name: "-work", Status: asks, Panes: []part{
		{Terminal: "t1", Status: statusJSON{State: "done", Message: "pwd"}},
		{Terminal: "t3", Name: "$(a b)"},
		{Terminal: other, Name: "other", Focused: true, Status: asks},
	}}}}}, decode[struct{ Sessions []part }](t, agent.text("tree", `{"session":"team"}`, false)).Sessions)

	agent.call("send", `{"terminal":"other","enter":true}`)
	assert.Contains(t, agent.text("wait", `{"terminal":"other","status":["blocked","done","error"]}`, false), `"state":"done"`)
	for call, cause := range map[[2]string]string{
		{"wait", `{"terminal":"t1","status":["idle"],"wait_seconds":0}`}: "timed out", {"wait", `{"status":["idle"]}`}: "with terminal",
		{"wait", `{"terminal":"t1","status":["busy"]}`}: "not a state", {"do", `{"action":"nothing"}`}: "no action",
		{"do", `{"action":"zoom","args":["--big"]}`}: "unknown flag", {"run", `{"command":"true","split":"up"}`}: "neither",
		{"tree", `{"session":"none"}`}: "no session", {"run", `{"command":"true","name":"n","session":"a\u001bb"}`}: "control",
	} {
		assert.Contains(t, agent.text(call[0], call[1], true), cause)
	}
}
