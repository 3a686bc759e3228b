package main

import (
	"fmt"
	"time"
)

// popupOpening times a key that opens a popup, until the program in it has printed.
func popupOpening(s *session, record recorder) error {
	if err := s.write("popup.sh", "printf "+readyMark+"; read line\n"); err != nil {
		return err
	}
	for name := range s.target.files {
		if err := s.write(name, s.target.popupKey); err != nil {
			return err
		}
	}
	if _, err := s.launch(); err != nil {
		return err
	}
	var samples []float64
	for range 20 {
		time.Sleep(200 * time.Millisecond) // the last popup's processes end
		pause()
		d, err := s.roundTrip("\x02g", readyMark)
		if err != nil {
			return err
		}
		samples = append(samples, milliseconds(d))
		had := s.painted.Load()
		if _, err := s.pty.WriteString("\r"); err != nil {
			return err
		}
		if err := s.awaitStill(had); err != nil {
			return fmt.Errorf("closing the popup: %w", err)
		}
	}
	record("open a popup, ms", quantile(samples, 0.5))
	return nil
}

// switchSessions goes twice round 50 sessions of one shell each, and times each key until the next
// session's screen shows.
func switchSessions(s *session, record recorder) error {
	const sessions = 50
	markOf := func(session int) string { return echoMarks[session%sessions%len(echoMarks)] }
	if _, err := s.roundTrip("PS1="+markOf(0)+"\r", markOf(0)); err != nil {
		return err
	}
	for i := 1; i < sessions; i++ {
		// tmux goes round in the order of the names, and calls its first session 0.
		if _, err := s.output(s.target.newSession(fmt.Sprintf("project%02d", i), "echo "+markOf(i)+"; exec sh")...); err != nil {
			return err
		}
	}
	time.Sleep(2 * time.Second)
	var samples []float64
	for i := 1; i <= 2*sessions; i++ {
		pause()
		d, err := s.roundTrip("\x02)", markOf(i))
		if err != nil {
			return err
		}
		samples = append(samples, milliseconds(d))
	}
	record("switch between 50 sessions, ms", quantile(samples, 0.5))
	return nil
}
