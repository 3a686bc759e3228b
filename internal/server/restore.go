package server

import (
	"errors"
	"path/filepath"
	"time"

	"berth/internal/command"
	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/jobs"
	"berth/internal/limits"
	"berth/internal/picture"
	"berth/internal/project/tabs"
	"berth/internal/store"
	"berth/internal/tmux"
	"berth/internal/version"
	"berth/internal/workspace"
	"berth/terminals"
)

const (
	// crashesBeforeDropping is how many crashes in a row put the blame on the saved screens.
	crashesBeforeDropping = 3
	// sweepAfter keeps the search for half-written files out of the way of the first prompt.
	sweepAfter = 200 * time.Millisecond
)

// load builds the server from its state folder and the keeper's shells, and leaves it paused.
// It returns what a person should be told of that.
func (s *Server) load() (notices []string, err error) {
	began := time.Now()
	if err := s.paths.ClaimFormat(); errors.Is(err, store.ErrNewer) {
		return nil, stateError(err)
	} else if errors.Is(err, store.ErrDamaged) {
		notices = append(notices, err.Error())
	}
	daemon.LogCrashes(s.paths)
	go limits.Inherited() // it may ask a child, which the first shell need not wait for
	time.AfterFunc(sweepAfter, func() { store.Sweep(s.paths.State, began.Add(-time.Second)) })
	s.config = config.NewLive(s.paths.Config)
	s.envs = environ.NewResolver(s.paths.Pins(), func() map[string]environ.Definition { return s.config.Get().Envs })
	s.envs.UseOverlays(s.trust().Overlay)
	layer, losses, err := tmux.Open(tmux.Host{Config: s.config, Paths: s.paths, Log: s.log, Started: began, Stop: s.stop})
	if err != nil {
		return nil, stateError(err)
	}
	s.tmux, notices = layer, append(notices, losses...)

	client, shells, err := s.owner.Connect(s.log)
	if err != nil {
		return nil, err
	}
	s.keeper = client
	s.manager, err = terminals.NewManager(terminals.Options{
		Dir: s.paths.State, Socket: s.paths.Socket, Version: version.String(),
		Starter: s.keeper, Envs: s.envs, Settings: s.settings, Log: s.log, RunVars: func(dir string) []string { return s.services.PortsFor(dir) },
		Extras:      s.tmux.Extras,
		DropScreens: s.owner.Crashes >= crashesBeforeDropping,
	})
	if err != nil {
		return nil, stateError(err)
	}
	losses, err = s.manager.Recover(shells, s.owner.ReadPausedState())
	if err != nil {
		return nil, stateError(err)
	}
	notices = append(notices, losses...)
	s.config.OnChange(s.manager.Reconfigure)

	if losses, err = s.loadWorkspace(); err != nil {
		return nil, stateError(err)
	}
	notices = append(notices, losses...)
	s.tabs = &tabs.Arranger{Workspace: s.workspace, Envs: s.envs, Path: filepath.Join(s.paths.State, panesFile)}
	if err := s.openServices(len(shells) == 0); err != nil {
		return nil, stateError(err)
	}
	notices = append(notices, s.services.Notices()...)
	command.CleanUpAfterEditors(s.manager)
	s.tmux.Follow(s.actions())
	if s.jobs, err = jobs.Open(jobs.Options{Dir: s.paths.State, Manager: s.manager, Log: s.log}); err != nil {
		return nil, stateError(err)
	}
	return append(notices, s.jobs.Notices()...), nil
}

// loadWorkspace puts the manager's terminals in their tabs, and returns what was lost of those.
func (s *Server) loadWorkspace() (losses []string, err error) {
	s.saver = newSaver(filepath.Join(s.paths.State, tabsFile), s.manager, s.log)
	options := workspace.Options{
		ProjectSessions: func() bool { return s.config.Get().ProjectSessions },
		PaneTitles:      func() bool { return s.config.Get().PaneTitles },
		ProjectName:     s.trust().Name,
	}
	for file, counter := range map[string]**store.Counter{sessionIDsFile: &options.SessionIDs, tabIDsFile: &options.TabIDs} {
		if *counter, err = store.OpenCounter(filepath.Join(s.paths.State, file), s.paths.Socket+"."+file); err != nil {
			return nil, err
		} else if damage := (*counter).Damage(); damage != nil {
			losses = append(losses, damage.Error())
		}
	}
	s.workspace = workspace.New(s.manager, options)
	if err := s.saver.restore(s.workspace); errors.Is(err, store.ErrNewer) {
		return nil, err
	} else if err != nil {
		losses = append(losses, "the tabs' names and layout were lost: "+err.Error())
	}
	return losses, nil
}

func stateError(err error) error {
	if errors.Is(err, store.ErrNewer) {
		return fault.New(fault.Version, "%v", err).
			WithHint("Use the newer berth, or set BERTH_STATE to another folder. Nothing was changed.")
	}
	return fault.New(fault.Storage, "cannot read the saved state: %v", err).
		WithHint("Make it readable, or set BERTH_STATE to another folder.")
}

func (s *Server) settings() terminals.Settings {
	c := s.config.Get()
	return terminals.Settings{
		Shell: c.Shell, LoginShell: c.LoginShell, History: c.History, SaveContents: c.SaveContents,
		Activation: c.Activation, Emulator: c.Emulator, Scrollback: c.Scrollback, ScrollbackBytes: c.ScrollbackBytes,
		StartTimeout: c.StartTimeout, IdleTimeout: c.IdleTimeout, NoPictures: c.Pictures == picture.Off,
	}
}
