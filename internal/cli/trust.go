package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/project/trust"
	"berth/internal/proto"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "trust [--revoke] [flags]", group: groupProjects, json: true,
		short: "Accept this project's berth.toml, without starting anything",
		long: `Accept the project's berth.toml as it is now, so that its name and its [env] apply. Until then berth
executes and applies nothing from it. 'berth up' and 'berth worktree add' accept it too.`,
		example: "less berth.toml && berth trust",
		define:  defineTrust,
	})
}

func (in *invocation) trust() (trust.Store, error) {
	paths, err := in.paths()
	return trust.Store{Dir: paths.Trusted()}, err
}

// trustReport is the JSON of `berth trust`.
type trustReport struct {
	Root     string `json:"root"`
	Accepted bool   `json:"accepted"`
}

func defineTrust(flags *pflag.FlagSet) action {
	directory := directoryFlag(flags)
	revoke := flags.Bool("revoke", false, "forget that the file was ever accepted")
	return func(ctx context.Context, in *invocation) error {
		dir, err := directory()
		if err != nil {
			return err
		}
		trusted, err := in.trust()
		if err != nil {
			return err
		}
		root := trusted.Root(dir, os.Getenv("HOME"))
		verdict, err := in.changeTrust(ctx, root, *revoke)
		if err != nil {
			return err
		}
		if in.json {
			return printJSON(trustReport{root, verdict == accepted})
		}
		_, err = fmt.Printf("%s/%s %s\n", plain.Printable(tilde(root)), project.FileName, verdict)
		return err
	}
}

// A verdict ends the sentence that says what has become of a project's file.
type verdict string

const (
	accepted verdict = "is accepted"
	revoked  verdict = "is no longer accepted"
	fileGone verdict = "is gone, and no longer applies"
)

// changeTrust accepts a project's file or forgets it, and tells the server.
func (in *invocation) changeTrust(ctx context.Context, root string, revoke bool) (verdict, error) {
	trusted, err := in.trust()
	if err != nil {
		return "", err
	}
	request := proto.TrustedRequest{Root: store.Text(root), FormerName: trusted.Name(root)}
	verdict, err := recordTrust(trusted, root, revoke)
	if err == nil {
		_, _ = call(ctx, in, proto.Trusted, request) // without a server, or with one that is too old, no session needs to know
	}
	return verdict, err
}

func recordTrust(trusted trust.Store, root string, revoke bool) (verdict, error) {
	noFile := fault.New(fault.BadConfig, "there is no %s here or above", project.FileName).WithHint("Run 'berth init' to write one.")
	if root == "" {
		return "", noFile
	}
	if revoke {
		return revoked, trusted.Forget(root)
	}
	switch file, err := trust.Read(root); {
	case err != nil:
		return "", err
	case file.Path != "":
		return accepted, trusted.Accept(root, file)
	case trusted.Knows(root):
		return fileGone, trusted.Accept(root, file)
	}
	return "", noFile
}
