package command

import (
	"cmp"

	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/project/services"
	"berth/internal/workspace"
)

var serviceArg = declare(Param{Name: "service", Form: Positional, Value: ServiceValue, Help: "a service of the target's project; default: the one in the target"}, parseText)

func serviceActions() []Action {
	return []Action{{
		Name: "restart-service", Help: "restart service", Section: Sessions, Keys: "ctrl+r",
		Params: []Param{serviceArg.Param}, Run: restartService,
	}}
}

// restartService does not wait: the sidebar and the service's tab show how it goes.
func restartService(c *Call) error {
	if c.Services == nil {
		return errNoServices()
	}
	restart := func(root, name string) error {
		_, err := c.Services.Restart(services.Request{Root: root, Names: []string{name}})
		if err == nil && c.Screen != nil {
			c.Screen.Say("restarting " + name)
		}
		return err
	}
	_, named := serviceArg.given(c)
	root, name, inService := c.Services.In(c.id())
	if inService && !named {
		return restart(root, name)
	}
	if !inService {
		root = cmp.Or(project.ServicesRoot(c.localDir(), c.home()), c.Pane.Session.Root)
	}
	if len(c.Services.List(root)) == 0 {
		return errNoServices()
	}
	return orAsk(c, serviceArg, "Restart service", "", func(name string) error { return restart(root, name) })
}

func errNoServices() error {
	return workspace.Refuse(fault.NoService, "no service is known here; 'berth up' starts those of a berth.toml")
}

// inService reports whether the target is a service's terminal.
func (c *Call) inService() (found bool) {
	if c.Services != nil {
		_, _, found = c.Services.In(c.id())
	}
	return found
}
