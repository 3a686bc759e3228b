package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// chaos is one server, and everything that has been asked of it.
type chaos struct {
	t  *testing.T
	sb *sandbox
	// random makes the choices within an operation.
	random *rand.Rand
	// keys are the sandbox as seen from several directories, with several shells.
	keys    []*sandbox
	callers []*process
	runs    []*chaosRun
	clients []*screen
}

// chaosRun is a run whose command prints its own token and exits with code.
type chaosRun struct {
	*process
	token, dir string
	code       int
	signalled  bool
}

// TestChaos mixes chaosOperations at random, and checks what must hold whatever their order.
// BERTH_TEST_SEED picks another mix.
func TestChaos(t *testing.T) {
	t.Parallel()
	needProc(t)
	const keyCount, maxWaiting = 12, 24
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("BERTH_TEST_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	c := &chaos{t: t, sb: newSandbox(t), random: rand.New(rand.NewPCG(seed, 1))}
	c.sb.write(c.sb.home+"/bin/ledger", `#!/bin/sh
echo "$1 $(pwd -P)" >>"$HOME/started"
echo "$1"
sleep "$2"
echo "$1" >>"$HOME/finished"
exit "$3"
`)
	c.sb.prependPath(c.sb.home + "/bin")
	for i := range keyCount {
		if i%3 == 0 {
			c.sb.mkdir(fmt.Sprint("key", i, "/.git"))
		}
		c.keys = append(c.keys, c.sb.in(c.sb.mkdir(fmt.Sprint("key", i))).with("SHELL="+testenv.Need(t, shells[i%len(shells)])))
	}
	c.keys[0].write("berth.toml", chaosServices)
	c.sb.open()

	// A round has each operation as often as its weight says, so that even a short test has them all.
	var deck []int
	for i, operation := range chaosOperations {
		deck = append(deck, slices.Repeat([]int{i}, operation.weight)...)
	}
	order := rand.New(rand.NewPCG(seed, 2))
	for range testenv.Scale(1, 15) {
		order.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, i := range deck {
			c.awaitCallers(maxWaiting)
			chaosOperations[i].do(c)
		}
		c.awaitCallers(0)
		c.checkServices()
		c.sb.requireOnePair()
		c.checkOwners()
		c.checkTabs()
	}
	c.checkNoOrphans()
	c.checkRuns()
}

// awaitCallers waits until no more than so many callers are unanswered, and checks the answers.
func (c *chaos) awaitCallers(unanswered int) {
	if !poll(func() bool {
		c.callers = slices.DeleteFunc(c.callers, func(p *process) bool {
			ended := p.ended()
			if ended {
				assert.NotEqual(c.t, 2, p.result().code, "an operation is misspelt: %s", p)
				assert.NotRegexp(c.t, `panic|the server failed|keeps hanging up|"error_code":"internal"`, p.stdout.String()+p.stderr.String(), "%s", p)
			}
			return ended
		})
		return len(c.callers) <= unanswered
	}) {
		c.t.Fatalf("callers were never answered: %s\nterminals: %+v", c.callers, c.sb.ls())
	}
}

// checkOwners returns the terminals, of which one at most may own each key.
func (c *chaos) checkOwners() []terminalJSON {
	terminals, owners := c.sb.ls(), map[[3]string]string{}
	for _, terminal := range terminals {
		if key := [3]string{terminal.Env, terminal.Cwd, terminal.Name}; terminal.Owner {
			require.Empty(c.t, owners[key], "%s has the same key", terminal.ID)
			owners[key] = terminal.ID
		}
	}
	return terminals
}

// checkTabs checks that the panes and the terminals are the same, and that no tab or session is empty.
func (c *chaos) checkTabs() {
	type tree struct {
		Sessions []struct {
			Name   string
			Tabs   []struct{ Panes []struct{ Terminal string } }
			Hidden []struct{ Terminal string } `json:"hidden_floats"`
		}
	}
	var panes, terminals []string
	poll(func() bool { // A shell that was killed may still be closing.
		panes, terminals = []string{}, slices.Sorted(slices.Values(c.sb.info().Terminals))
		names := map[string]bool{"": true}
		for _, session := range decode[tree](c.t, c.sb.ok("tree", "--json")).Sessions {
			require.NotEmpty(c.t, session.Tabs)
			require.False(c.t, names[session.Name], "two sessions are called %q", session.Name)
			names[session.Name] = true
			for _, pane := range session.Hidden {
				panes = append(panes, pane.Terminal)
			}
			for _, tab := range session.Tabs {
				require.NotEmpty(c.t, tab.Panes)
				for _, pane := range tab.Panes {
					panes = append(panes, pane.Terminal)
				}
			}
		}
		slices.Sort(panes)
		return slices.Equal(panes, terminals)
	})
	require.ElementsMatch(c.t, terminals, panes)
}

// checkNoOrphans closes everything, after which only the server and the keeper may be left.
func (c *chaos) checkNoOrphans() {
	c.sb.started.kill()
	var left map[int]string
	poll(func() bool {
		c.sb.ok("close", "--all")
		left = c.sb.processes()
		return len(left) == 2
	})
	assert.Len(c.t, left, 2, "%v", slices.Collect(maps.Values(left)))
	c.checkTabs()
	state := c.sb.info().StateDir
	assert.Empty(c.t, c.sb.read(state+"/crash.log"))
	assert.NotRegexp(c.t, `panic|damaged`, c.sb.read(state+"/server.log"))
}

// checkRuns checks that each run started once at most, in its directory, and that its caller was told the truth.
func (c *chaos) checkRuns() {
	t, places := c.t, map[string][]string{}
	for line := range strings.Lines(c.sb.read(c.sb.home + "/started")) {
		token, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		places[token] = append(places[token], dir)
	}
	finished, anyToken := strings.Fields(c.sb.read(c.sb.home+"/finished")), regexp.MustCompile(`token-\d+\.`)
	outcomes, ids := map[string]int{}, map[string]string{}
	for _, r := range c.runs {
		result := r.wait()
		require.Subset(t, []string{r.dir}, places[r.token], "%s", r)
		require.LessOrEqual(t, len(places[r.token]), 1, "ran twice: %s", r)
		if r.signalled && result.code > 128 && result.stdout == "" {
			outcomes["caller killed"]++
			continue
		}
		run := decode[runJSON](t, result.stdout)
		outcomes[run.State]++
		if run.ID != "" {
			assert.Empty(t, ids[run.ID], "%s has the same id", r)
			ids[run.ID] = r.token
		}
		if !r.signalled {
			assert.Equal(t, result.code, run.code(), "%s", r)
		}
		assert.Subset(t, []string{r.token}, anyToken.FindAllString(run.Output, -1), "another's output: %s", r)
		if run.code() < 124 {
			outcomes["ran to its end"]++
			assert.Equal(t, r.code, run.code(), "%s", r)
			assert.True(t, run.Truncated || strings.Contains(run.Output, r.token+"\n"), "output is missing: %s", r)
			assert.True(t, slices.Contains(finished, r.token), "never finished: %s", r)
		}
	}
	t.Log(outcomes)
	assert.Greater(t, outcomes["ran to its end"], len(c.runs)/2)
}
