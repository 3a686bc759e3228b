package e2e

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

const chaosProject = `
[service.web]
run = "exec sleep 7001"

[[tab]]
name = "code"
panes = ["exec sleep 7002", "", { service = "web" }]

[[tab]]
panes = ["exec sleep 7003"]

[worktree]
setup = "echo done > log"
`

// TestChaosInProjects lays out tabs and adds and removes work trees, among the operations of TestChaos
// that disturb them. Whatever the order, each pane of the file is then there once.
func TestChaosInProjects(t *testing.T) {
	t.Parallel()
	needProc(t)
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("BERTH_TEST_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	sb := newShellSandbox(t, "sh")
	shop, branches := sb.inRepository(chaosProject), []string{"a", "b"}
	c := &chaos{t: t, sb: sb, random: rand.New(rand.NewPCG(seed, 1)), keys: []*sandbox{shop}}
	deck := slices.Repeat([]func(*chaos){
		func(c *chaos) { c.start("up") },
		func(c *chaos) { c.start("up", "--cwd", pick(c, ".", "../shop-a", "../shop-b")) },
		func(c *chaos) { c.start("worktree", "add", pick(c, branches...)) },
		func(c *chaos) {
			c.start(pick(c, []string{"down"}, []string{"worktree", "rm", pick(c, branches...)})...)
		},
	}, 6)
	disturbances := []string{"close", "close a tab or a pane", "join panes", "move or rename among sessions", "kill the server", "upgrade"}
	for _, operation := range chaosOperations {
		if slices.Contains(disturbances, operation.name) {
			deck = append(deck, operation.do, operation.do)
		}
	}
	require.Len(t, deck, 4*6+2*len(disturbances), "an operation has been renamed")

	sb.open()
	for range testenv.Scale(1, 15) {
		c.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		for _, do := range deck {
			c.awaitCallers(3)
			do(c)
		}
		c.awaitCallers(0)
		for _, branch := range branches {
			tree := shop.addWorktree(branch).Path
			assert.Equal(t, "done\n", sb.read(tree+"/log"), "it has been set up")
			shop.ok("worktree", "rm", "--force", branch)
			assert.NoDirExists(t, tree)
		}
		sb.eventually("the project is up", func() bool { return shop.berth("up").code == 0 })
		c.checkPanesOf(shop)
		c.checkTabs()
	}
	c.checkNoOrphans()
}

// checkPanesOf requires that each line of chaosProject runs once in a project, and that another up adds nothing.
func (c *chaos) checkPanesOf(project *sandbox) {
	want := []string{"sleep 7001", "sleep 7002", "sleep 7003"}
	var running []string
	poll(func() bool {
		running = nil
		for pid, command := range c.sb.processes() {
			if dir, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd"); dir == project.dir && slices.Contains(want, command) {
				running = append(running, command)
			}
		}
		slices.Sort(running)
		return slices.Equal(want, running)
	})
	require.Equal(c.t, want, running, c.sb.ok("tree"))
	before := c.sb.info().Terminals
	project.ok("up")
	assert.Subset(c.t, before, c.sb.info().Terminals)
}
