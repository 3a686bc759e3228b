package main

import (
	"errors"
	"fmt"
	"time"
)

// diskWrites fills a long history, and then counts what each of three programs makes the target write.
func diskWrites(s *session, record recorder) error {
	const lines, window = 50000, 30 * time.Second
	if err := s.configure(lines); err != nil {
		return err
	}
	if _, err := s.launch(); err != nil {
		return err
	}
	if _, err := s.show(fmt.Sprint("fill ", lines+lines/10)); err != nil {
		return err
	}
	if err := s.press("\r"); err != nil {
		return err
	}
	for _, program := range []struct {
		name  string
		start func() error
	}{
		{"a line a second", func() error { return s.startAndGo("slow") }},
		{"htop", func() error { _, err := s.roundTrip("htop\r", "F1"); return err }},
		{"a flood", func() error { return s.startAndGo("flood log") }},
	} {
		if err := program.start(); err != nil {
			return err
		}
		time.Sleep(settle)
		before := s.usage().written
		if before == 0 {
			return errors.New("no write reached a disk: set TMPDIR to a folder on one")
		}
		time.Sleep(window)
		record("50,000 lines on disk: "+program.name+", MB a minute", (s.usage().written-before)/1e6/window.Minutes())
		if err := s.press("\x03"); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) startAndGo(args string) error {
	if err := s.startGuest(args); err != nil {
		return err
	}
	return s.press("\r")
}
