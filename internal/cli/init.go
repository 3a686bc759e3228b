package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/proto"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "init [--print] [flags]", group: groupProjects,
		short: "Write a berth.toml from this session's tabs and any Procfile",
		long: `Write a short berth.toml in the project's root, or else in the directory. It has the tabs of the
project's session with what runs in them, and a service for each line of a Procfile. A file that exists is kept.`,
		example: "berth init && $EDITOR berth.toml && berth up",
		define:  defineInit,
	})
}

func defineInit(flags *pflag.FlagSet) action {
	directory := directoryFlag(flags)
	toStdout := flags.Bool("print", false, "print the file instead of writing it")
	return func(ctx context.Context, in *invocation) error {
		dir, err := directory()
		if err != nil {
			return err
		}
		home := os.Getenv("HOME")
		root := cmp.Or(project.ServicesRoot(dir, home), dir)
		path := filepath.Join(root, project.FileName)
		if _, err := os.Lstat(path); err == nil && !*toStdout {
			return fileExists(path)
		}
		if root == project.Resolved(home) || root == "/" {
			return fault.New(fault.BadDirectory, "%s cannot be a project", plain.Printable(root)).WithHint("Run 'berth init' in a project's folder.")
		}
		file, err := draftFile(ctx, in, root)
		if err != nil {
			return err
		}
		if *toStdout {
			_, err = fmt.Print(project.Draft(file))
			return err
		}
		if err := writeNew(path, project.Draft(file)); err != nil {
			return err
		}
		_, err = fmt.Printf("Wrote %s. Read it, then run 'berth up'.\n", plain.Printable(tilde(path)))
		return err
	}
}

func draftFile(ctx context.Context, in *invocation, root string) (file project.File, err error) {
	c, err := in.client()
	if err != nil {
		return file, err
	}
	request := proto.SurveyRequest{Root: store.Text(root), Inside: c.Inside()}
	if path := project.Procfile(root); path != "" {
		if file.Services, err = project.ReadProcfile(path); err != nil {
			return file, err
		}
		if project.HasVariableFile(root) {
			file.Env.Files = []string{project.VariableFile}
		}
	}
	for _, s := range file.Services {
		request.Services = append(request.Services, s.Name)
	}
	found, err := client.Call(ctx, c, proto.Survey, request)
	if fault.Is(err, fault.NoServer) {
		err = nil
	}
	file.Name, file.Tabs = found.Name, found.Tabs
	return file, err
}

func fileExists(path string) error {
	return fault.New(fault.BadConfig, "%s exists already", plain.Printable(path)).WithHint("Run 'berth init --print' to see what it would write.")
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fileExists(path)
	}
	if err == nil {
		_, err = file.WriteString(text)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = os.Remove(path) // a part of it would keep the next try out
		}
	}
	if err != nil {
		return fault.New(fault.Storage, "cannot write the file: %v", err)
	}
	return nil
}
