package services

import (
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"berth/internal/fault"
	"berth/internal/project"
)

// The range of the ports that berth picks. It lies below those that Linux and macOS give to outgoing
// connections, one of which could otherwise take a port while its service is not listening.
const firstPort, lastPort = 20000, 32767

// loopbacks are where a local server may listen.
func loopbacks() []string { return []string{"127.0.0.1", "::1"} }

func portInUse(port int) bool {
	return slices.ContainsFunc(loopbacks(), func(host string) bool {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			_ = listener.Close()
		}
		return errors.Is(err, syscall.EADDRINUSE)
	})
}

// freePort returns a port that nobody listens on and no service of any project has. The lock is held.
func (v *Supervisor) freePort() (int, error) {
	const count = lastPort - firstPort + 1
	start := rand.IntN(count)
	for i := range count {
		port := firstPort + (start+i)%count
		if !v.anyService(func(s *service) bool { return s.Port == port }) && !portInUse(port) {
			return port, nil
		}
	}
	return 0, fault.New(fault.Limit, "no port from %d to %d is free", firstPort, lastPort)
}

// promised reports whether another service that is up, or on its way, has this one's port. The lock is held.
func (v *Supervisor) promised(s *service) bool {
	return v.anyService(func(other *service) bool {
		return other != s && other.Port == s.Port && (other.State.running() || other.State == Waiting)
	})
}

func (v *Supervisor) anyService(matches func(*service) bool) bool {
	return slices.ContainsFunc(v.groups, func(g *group) bool { return slices.ContainsFunc(g.Services, matches) })
}

// portVars holds ports by the name of their variable.
type portVars map[string]string

// ports returns every service's NAME_PORT, and the PORT of own, which may be nil.
func (g *group) ports(own *service) portVars {
	vars := portVars{}
	for _, s := range g.Services {
		if s.Port == 0 || s.Removal == removeService {
			continue
		}
		if vars[project.PortVariable(s.name())] = strconv.Itoa(s.Port); s == own {
			vars["PORT"] = strconv.Itoa(s.Port)
		}
	}
	return vars
}

// entries returns NAME=value entries.
func (p portVars) entries() (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		entries = append(entries, name+"="+p[name])
	}
	return entries
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\w+|\$\{\w+\}`) })

// expand replaces $NAME and ${NAME} where that is a port, and leaves any other dollar sign.
func (p portVars) expand(text string) string {
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		if port, found := p[strings.Trim(written, "${}")]; found {
			return port
		}
		return written
	})
}
