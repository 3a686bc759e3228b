package command

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/gitbranch"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/terminals"
)

var branchArg = declare(Param{Name: "branch", Form: Positional, Value: BranchValue, Help: "the branch, which is made if there is none"}, parseText)

func worktreeActions() []Action {
	return []Action{{
		Name: "new-worktree", Help: "new git work tree", Section: Sessions, Keys: "W",
		Params: []Param{branchArg.Param, cwdArg.Param, showArg.Param}, Run: newWorktree,
	}}
}

// newWorktree has a tab run `berth worktree add`, which shows the setup and stays if that fails.
func newWorktree(c *Call) error {
	start, err := c.Envs.Resolve(environ.Query{Spec: "none", Dir: cmp.Or(cwdArg.in(c), c.localDir()), CallerDir: c.Dir, Vars: c.Vars})
	if err != nil {
		return err
	}
	if gitbranch.Find(start.Dir).Root == "" {
		return workspace.Refuse(fault.Git, "%s is in no git repository", plain.Printable(plain.Tilde(start.Dir, c.home())))
	}
	return orAsk(c, branchArg, "New work tree for the branch", "", func(branch string) error {
		if strings.HasPrefix(branch, "-") {
			return workspace.Refuse(fault.Usage, "%q cannot be the name of a branch", branch)
		}
		argv := []string{ownProgram(), "worktree", "add", branch, "--show=" + strconv.FormatBool(c.shows())}
		spec := terminals.Spec{EnvChosen: true, Dir: start.Dir, Vars: c.Vars, Command: argv}
		made, err := c.Workspace.Spawn(spec, workspace.Placement{Beside: c.id(), TabName: "+ " + plain.Printable(branch)})
		if err != nil {
			return err
		}
		if c.result.Terminal, c.result.Made = made.ID(), made; c.shows() {
			_ = c.Workspace.Focus(c.Client, made.ID()) // it may be over already
		}
		return nil
	})
}

// ownProgram returns this berth or, if its file has gone, the one in PATH.
func ownProgram() string {
	path, _ := os.Executable() // an empty path has no file either
	if _, err := os.Stat(path); err != nil {
		return "berth"
	}
	return path
}
