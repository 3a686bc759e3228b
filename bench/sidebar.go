package main

import (
	"fmt"
	"strconv"
	"time"
)

// tabsOfSession is how many tabs each session gets in manySessions.
const tabsOfSession = 10

// manySessions times the echo, and counts an idle server's wake-ups, with n tabs. More than one are
// spread over sessions, each of a git work tree, and have the sidebar open.
func manySessions(s *session, n int, record recorder) error {
	if _, err := s.launch(); err != nil {
		return err
	}
	for tab := 1; tab < n; tab++ {
		project := s.home
		if tab >= tabsOfSession {
			name := "project" + strconv.Itoa(tab/tabsOfSession)
			if err := s.write(name+"/.git/HEAD", "ref: refs/heads/main\n"); err != nil {
				return err
			}
			project += "/" + name
		}
		if _, err := s.output("open", "--cwd", project, "--name", strconv.Itoa(tab)); err != nil {
			return err
		}
	}
	if n > 1 {
		if _, err := s.roundTrip("\x02b", "project1"); err != nil {
			return fmt.Errorf("opening the sidebar: %w", err)
		}
	}
	time.Sleep(settle)
	before, after := s.acrossIdle()
	record("idle, wake-ups a second", after.wakeUpsSince(before)/idle.Seconds())
	return echoLatency(s, "key echo", record)
}
