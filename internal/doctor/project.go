package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"berth/internal/client"
	"berth/internal/project"
	"berth/internal/project/trust"
	"berth/internal/proto"
)

// checkProject looks at the berth.toml or Procfile of the current directory's project.
func (e examination) checkProject() Finding {
	here, _ := os.Getwd() // RootFor says what is wrong with a directory that is gone.
	root, err := project.RootFor("", here, os.Environ())
	if err != nil {
		return warning(err.Error(), "Go to a directory that exists.")
	}
	trusted, home := trust.Store{Dir: e.paths.Trusted()}, os.Getenv("HOME")
	overlay, err := trusted.Overlay(root, home)
	if err != nil {
		return failure(err.Error(), hintOr(err, "Correct the file, and run 'berth trust'."))
	}
	switch file, err := project.LoadServices(root, os.Environ()); {
	case errors.Is(err, fs.ErrNotExist):
		return fine("this directory has no %s or Procfile, and needs none", project.FileName)
	case err != nil:
		return warning(err.Error(), hintOr(err, "Correct the file: 'berth up' starts nothing until then."))
	case trusted.Awaits(root, home):
		return warning(file.Path+" is not accepted, so none of it applies", "Read it, then run 'berth up' or 'berth trust'.")
	case overlay == nil && trust.HasEnv(file) && !project.IsProcfile(file.Path):
		return warning("the [env] of "+file.Path+" is new, and does not apply yet", "Read it, then run 'berth up' or 'berth trust'.")
	default:
		return fine("%s", file.Path)
	}
}

// checkServices leaves a faulty file or server to the checks that are about them.
func (e examination) checkServices() Finding {
	ctx, cancel := context.WithTimeout(e.ctx, answerTimeout)
	defer cancel()
	var failed []string
	if p, err := client.New(e.paths).Project(""); err == nil {
		services, _ := p.Named(ctx, nil)
		for _, s := range services {
			if s.State == proto.ServiceFailed {
				failed = append(failed, s.Name)
			}
		}
	}
	if failed == nil {
		return fine("none in this project is known to have failed")
	}
	return warning("failed: "+strings.Join(failed, ", "), "'berth logs "+failed[0]+"' shows why, and 'berth up' starts it again.")
}
