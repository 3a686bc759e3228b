package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/project/trust"
	"berth/internal/project/worktree"
	"berth/internal/proto"
	"berth/internal/store"
)

// addedReport is the JSON of `berth worktree add`.
type addedReport struct {
	Path     string `json:"path"`
	Branch   string `json:"branch"`
	Session  string `json:"session"`
	Terminal string `json:"terminal"`
}

type worktreeAdd struct {
	open    func(context.Context) (string, worktree.Repository, error)
	request worktree.Request
	show    bool

	client *client.Client
	// from and to are the project's root in the caller's work tree and in the branch's.
	from, to string
	// setup is the terminal that the setup ran in, if that was made for it.
	setup string
}

func defineWorktreeAdd(flags *pflag.FlagSet) action {
	a := worktreeAdd{open: repositoryFlag(flags)}
	textFlag(flags, &a.request.Path, "path", "put it in the folder `DIR` (default: beside the repository's)", completeFolders)
	textFlag(flags, &a.request.From, "from", "start a new branch at this `COMMIT` (default: a remote's branch of its name, or HEAD)", completeBranches)
	flags.BoolVar(&a.show, "show", false, "go to its session in the client used last")
	return a.run
}

func (a *worktreeAdd) run(ctx context.Context, in *invocation) (err error) {
	if dash := in.cmd.ArgsLenAtDash(); dash == 0 || dash > 1 || dash < 0 && len(in.args) > 1 {
		return usageError("'berth worktree add' takes one BRANCH, and a program only after --")
	}
	if a.client, err = in.client(); err != nil {
		return err
	}
	tree, settings, err := a.checkOut(ctx, in)
	if err != nil {
		return err
	}
	unfinished := func(err error) error {
		cause := fault.From(err)
		stays := fmt.Sprintf("The work tree stays in %s. Run the same command to try again.", plain.Printable(tilde(tree.Path)))
		return cause.WithHint("%s", strings.TrimSpace(cause.Hint+" "+stays))
	}
	if tree.NeedsSetUp(ctx) {
		if err := a.setUp(ctx, settings); err != nil {
			return unfinished(err)
		}
		if err := tree.MarkSetUp(ctx); err != nil {
			return fault.New(fault.Storage, "%v", err)
		}
	}
	at, err := a.openSession(ctx, in.args[1:])
	switch {
	case err != nil:
		err = unfinished(err)
	case in.json:
		err = printJSON(addedReport{tree.Path, tree.Branch, at.Session, at.Terminal})
	default:
		_, err = fmt.Println(plain.Printable(tree.Path))
	}
	return err
}

// checkOut has git add the work tree, and accepts the file on both sides. The caller's says how to
// set it up or, if that is silent, the branch's.
func (a *worktreeAdd) checkOut(ctx context.Context, in *invocation) (tree worktree.Tree, settings project.Worktree, _ error) {
	dir, repository, err := a.open(ctx)
	if err != nil {
		return tree, settings, err
	}
	a.from = cmp.Or(project.Find(dir, os.Getenv("HOME")), repository.Top)
	ours, err := trust.Read(a.from)
	if err != nil {
		return tree, settings, err
	}
	if a.request.Branch = in.args[0]; a.request.Path != "" {
		if a.request.Path, err = filepath.Abs(a.request.Path); err != nil {
			return tree, settings, fault.New(fault.BadDirectory, "--path: %v", err)
		}
	}
	if tree, err = repository.Add(ctx, a.request); err != nil {
		return tree, settings, err
	}
	a.to = filepath.Join(tree.Path, strings.TrimPrefix(a.from, repository.Top))
	if info, err := os.Lstat(a.to); err != nil || !info.IsDir() {
		a.to = tree.Path // the branch lacks the project's folder
	}
	if settings = ours.Worktree; settings.Setup == "" && settings.Copy == nil {
		theirs, err := trust.Read(a.to)
		if settings = theirs.Worktree; err != nil {
			return tree, settings, err
		}
	}
	if tree.NeedsSetUp(ctx) {
		missing, err := worktree.Copy(a.from, a.to, settings.Copy)
		for _, pattern := range missing {
			remark("%s has no %s to copy", tilde(a.from), pattern)
		}
		if err != nil {
			return tree, settings, err
		}
	}
	return tree, settings, a.accept(ctx, in)
}

// accept comes after the copying, which may bring a berth.toml that git does not have.
func (a *worktreeAdd) accept(ctx context.Context, in *invocation) error {
	for _, root := range []string{a.from, a.to} {
		if _, err := os.Lstat(filepath.Join(root, project.FileName)); err == nil {
			if _, err := in.changeTrust(ctx, root, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *worktreeAdd) setUp(ctx context.Context, settings project.Worktree) error {
	if strings.TrimSpace(settings.Setup) == "" {
		return nil
	}
	key, err := client.Locate(proto.Key{Dir: store.Text(a.to)})
	if err != nil {
		return err
	}
	request := proto.RunRequest{Key: key, Argv: store.Texts([]string{"sh", "-c", settings.Setup}), NoPager: true, Format: proto.Plain, Inside: a.client.Inside()}
	if request.Placement.Show = a.show; term.IsTerminal(syscall.Stderr) {
		request.Format = proto.Styled
	}
	run, err := runUntilSignalled(ctx, a.client, request, os.Stderr)
	if run.Created {
		a.setup = run.Terminal
	}
	switch {
	case err != nil:
		return fmt.Errorf("the setup did not finish: %w", err)
	case run.Err() != nil:
		return fmt.Errorf("the setup did not finish: %w", run.Err())
	case run.ExitCode == nil:
		return fault.New(fault.Lost, "the result of the setup is not known")
	case *run.ExitCode != 0:
		return fault.New(fault.SetupFailed, "the setup failed with exit code %d: %s", *run.ExitCode, plain.Printable(settings.Setup))
	}
	return nil
}

// openSession opens the work tree's terminal, in the environment that the setup may just have made.
// A program gets a tab in front of that, and is then what the session stands for.
func (a *worktreeAdd) openSession(ctx context.Context, argv []string) (proto.Location, error) {
	key, err := client.Locate(proto.Key{Dir: store.Text(a.to)})
	if err != nil {
		return proto.Location{}, err
	}
	request := proto.OpenRequest{Key: key, Keep: true}
	request.Placement.Show = a.show && len(argv) == 0 && a.setup == "" // whoever has left the setup since is not called back
	opened, err := client.Call(ctx, a.client, proto.Open, request)
	if err != nil {
		return proto.Location{}, err
	}
	if a.setup != "" && a.setup != opened.ID { // its environment is out of date, and its run is on record
		_, _ = client.Call(ctx, a.client, proto.Close, proto.CloseRequest{Terminals: []string{a.setup}})
	}
	shell, err := client.Call(ctx, a.client, proto.Resolve, proto.ResolveRequest{Target: store.Text(opened.ID)})
	if err != nil || len(argv) == 0 {
		return shell.Location, err
	}
	made, err := a.client.Do(ctx, "new-tab", map[string]string{"target": opened.ID, "command": shellquote.Join(argv...), "show": fmt.Sprint(a.show)}, false)
	if err == nil {
		_, _ = a.client.Do(ctx, "move-tab", map[string]string{"target": made.Terminal, "to": shell.Tab}, false) // the program may be over already
	}
	return made.Location, err
}
