package vt

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// report sends each body as OSC 7501.
func (t *term) report(bodies ...string) *term {
	for _, body := range bodies {
		t.Write([]byte("\x1b]7501;" + body + "\x1b\\"))
	}
	return t
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

const newPrompt = "\x1b]133;A\a"

func TestTheStatusQueryIsAnsweredInOrder(t *testing.T) {
	t.Parallel()
	for _, kind := range []Kind{Native, VT10x} {
		e := termWith(Options{Kind: kind}).report("state=done:msg="+encoded("secret"), "?").send("\x1b]7501;?\a^5n")
		assert.Equal(t, "\x1b]7501;?\x1b\\\x1b]7501;?\a\x1b[0n", string(e.replies), kind)
		assert.Equal(t, Status{State: Done, Message: "secret"}, e.Status(), kind)
	}
}

func TestStatusReports(t *testing.T) {
	t.Parallel()
	longest, deepest := strings.Repeat("é", 1024), strings.Repeat("a/", 7)+"a"
	for body, want := range map[string]Status{
		"state=blocked:kind=permission:progress=0:app=tf:id=eu/1:title=RVU=:msg=T0s/": {
			ID: "eu/1", State: Blocked, Kind: Permission, HasProgress: true, App: "tf", Title: "EU", Message: "OK?",
		},
		" state = idle :future=1:oops::=x":                {State: Idle},
		"state=idle:state=error:state=a;b":                {State: Failed},
		"state=working:progress=100:kind=auth":            {State: Working, Progress: 100, HasProgress: true},
		"state=working:progress=101":                      {State: Working},
		"state=working:progress=+5":                       {State: Working},
		"state=done:progress=50:msg=aGk":                  {State: Done, Message: "hi"},
		"state=blocked:kind=auth:kind=new:app=a/b":        {State: Blocked},
		"state=done:msg=not base64":                       {State: Done},
		"state=done:id=" + deepest:                        {State: Done, ID: deepest},
		"state=done:msg=" + encoded(longest):              {State: Done, Message: longest},
		"state=done:x=" + strings.Repeat("y", 4096-9-13):  {State: Done},
		"state=done:msg=" + encoded("a\u202eb\u2028<%s>"): {State: Done, Message: "ab <%s>"},
	} {
		e := newTerm(10, 2).report("state=working:app=old:msg=b2xk:id=gone", "state=clear", body)
		assert.Equal(t, want, e.Status(), body)
		assert.Empty(t, e.shown())
	}
}

func TestABadStatusReportChangesNothing(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		"", "app=a", "state=", "state=paused", "state=Blocked", "?:states=idle",
		"state=clear:id=", "state=clear:id=a b", "state=clear:id=/a", "state=blocked:id=a//b",
		"state=blocked:id=" + strings.Repeat("a", 33),
		"state=blocked:id=" + strings.Repeat("a/", 8) + "a",
		"state=blocked:id=" + strings.Repeat(strings.Repeat("a", 31)+"/", 4) + "a",
		"state=blocked:app=" + strings.Repeat("a", 33) + ":app=a",
		"state=blocked:" + strings.Repeat("k", 17) + "=1",
		"state=blocked:x=" + strings.Repeat("y", 4097-9-16),
		"state=blocked:msg=" + encoded(strings.Repeat("a", 2049)),
		"state=blocked:title=" + encoded(strings.Repeat("a", 193)),
		"state=blocked:msg=a",
		"state=blocked:msg=" + encoded("\x1b[2J"),
		"state=blocked:msg=" + encoded("two\nlines"),
		"state=blocked:msg=" + encoded("\u009b"),
		"state=blocked:title=" + encoded("\xff"),
	} {
		e := newTerm(10, 2).report("state=idle", body)
		assert.Equal(t, []Event{{Kind: StatusChanged, Status: Status{State: Idle}}}, e.events, body)
		assert.Empty(t, e.replies)
	}
}

func TestTheMostUrgentRecordIsTheStatus(t *testing.T) {
	t.Parallel()
	e := newTerm(10, 2)
	for _, step := range []struct {
		body string
		want Status
	}{
		{"state=idle:app=top", Status{State: Idle, App: "top"}},
		{"state=done:id=a:app=mid", Status{ID: "a", State: Done, App: "mid"}},
		{"state=working:id=ab", Status{ID: "ab", State: Working, App: "top"}},
		{"state=working:id=a/b/c", Status{ID: "a/b/c", State: Working, App: "mid"}},
		{"state=working:progress=5", Status{State: Working, Progress: 5, HasProgress: true}},
		{"state=working", Status{State: Working}},
		{"state=working:id=ab", Status{State: Working}},
		{"state=error:id=ab", Status{ID: "ab", State: Failed}},
		{"state=blocked:id=a/b", Status{ID: "a/b", State: Blocked, App: "mid"}},
		{"state=clear:id=a", Status{ID: "ab", State: Failed}},
		{"state=clear", Status{}},
	} {
		e.report(step.body).reload(t)
		assert.Equal(t, step.want, e.Status(), step.body)
		assert.Equal(t, Event{Kind: StatusChanged, Status: step.want}, e.events[len(e.events)-1], step.body)
	}
	assert.Len(t, e.events, 10, "one report changed nothing that is shown")
}

func TestHowStatusRecordsEnd(t *testing.T) {
	t.Parallel()
	sending := func(text string) func(*term) { return func(e *term) { e.send(text) } }
	running, finished := []State{Idle, Working, Blocked}, []State{Done, Failed}
	for name, c := range map[string]struct {
		step func(*term)
		kept []State
	}{
		"a prompt":                    {sending(newPrompt), finished},
		"a prompt after a crashed UI": {sending("^?1049h" + newPrompt), finished},
		"the program's end":           {(*term).EndRunningStatus, finished},
		"resetting the modes":         {(*term).ResetModes, finished},
		"a person's look":             {(*term).EndFinishedStatus, running},
		"a full reset":                {sending("\x1bc"), nil},
		"nothing else":                {sending("^!p^?1049h^?1049l^2J^3J\x1b]133;A;k=s\a\x1b]133;D\a"), append(running, finished...)},
	} {
		var kept []State
		for _, state := range append(running, finished...) {
			e := newTerm(10, 2).report("id=part:state=" + state.String())
			if c.step(e); e.Status().State == state {
				kept = append(kept, state)
			}
			assert.Equal(t, e.Status(), e.events[len(e.events)-1].Status, name)
		}
		assert.Equal(t, c.kept, kept, name)
	}
}

func TestTheRecordUpdatedLongestAgoMakesRoom(t *testing.T) {
	t.Parallel()
	e := newTerm(10, 2).report("state=error:id=renewed", "state=blocked:id=old", "state=error:id=renewed")
	for i := range 254 {
		e.report(fmt.Sprint("state=idle:id=", i))
	}
	e.reload(t)
	assert.Equal(t, "old", e.Status().ID)
	assert.Equal(t, "renewed", e.report("state=idle:id=last").Status().ID)
}

func TestProgressBar(t *testing.T) {
	t.Parallel()
	e := newTerm(10, 2)
	at := func(percent int) Status { return Status{State: Working, Progress: percent, HasProgress: true} }
	for _, step := range []struct {
		output string
		want   Status
	}{
		{"\x1b]9;4;1;40\a", at(40)},
		{"\x1b]9;4;4\a", at(40)},
		{"\x1b]9;4;7;1\a", at(40)},
		{"\x1b]9;4;1;250\a", at(100)},
		{"\x1b]9;4;0;0\a", Status{}},
		{"\x1b]9;4;3;0\a", Status{State: Working}},
		{newPrompt, Status{}},
		{"\x1b]7501;state=blocked\a\x1b]9;4;1;9\a\x1b]9;4;0\a", Status{State: Blocked}},
		{newPrompt + "\x1b]9;4;2;70\a" + newPrompt, Status{State: Failed}},
	} {
		e.send(step.output).reload(t)
		assert.Equal(t, step.want, e.Status(), "%q", step.output)
	}
	e.EndFinishedStatus()
	assert.Zero(t, e.Status())
	for _, event := range e.events {
		assert.Equal(t, StatusChanged, event.Kind)
	}
}

func TestAStatusFromElsewhereStaysText(t *testing.T) {
	t.Parallel()
	e := newTerm(10, 2)
	e.ReportStatus(Status{State: Done, Kind: Auth, App: "\x1b[2Ja", Message: "two\nlines\xff" + strings.Repeat("x", 3000)})
	e.reload(t)
	assert.Equal(t, Status{State: Done, App: "[2Ja", Message: "two lines\ufffd" + strings.Repeat("x", 2036)}, e.Status())

	var state State
	require.EqualError(t, state.UnmarshalText([]byte("busy")), `no state is named "busy": there are idle, working, done, error, blocked`)
}
