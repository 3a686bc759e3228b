package main

import (
	"strconv"
	"time"
)

// A scaleTest measures berth alone at two sizes, to show whether cost grows faster than work.
type scaleTest struct {
	sizes [2]int
	unit  string
	run   func(s *session, n int, record recorder) error
}

var scaleColumns = [2]string{"small", "large"}

var scaleTests = []scaleTest{
	{[2]int{20, 200}, "tabs", manyTabs},
	{[2]int{2, 200}, "tabs", switchTabs},
	{[2]int{1, 50 * tabsOfSession}, "tabs in sessions, with the sidebar", manySessions},
	{[2]int{10000, 100000}, "lines", searchHistory},
	{[2]int{50, 500}, "callers", coldRace},
}

// openTabs attaches a client, and times the opening of tabs one by one until there are n.
func (s *session) openTabs(n int) (time.Duration, error) {
	if _, err := s.launch(); err != nil {
		return 0, err
	}
	start := time.Now()
	for tab := 2; tab <= n; tab++ {
		if _, err := s.output("open", "--name", strconv.Itoa(tab)); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

func manyTabs(s *session, n int, record recorder) error {
	d, err := s.openTabs(n)
	if err == nil {
		time.Sleep(settle)
		record("open, ms", milliseconds(d))
		record("memory, MB", s.usage().megabytes)
	}
	return err
}

func switchTabs(s *session, n int, record recorder) error {
	if _, err := s.openTabs(n); err != nil {
		return err
	}
	for i, name := range []string{"", "2"} {
		if _, err := s.output("run", "--name="+name, "--", "echo", echoMarks[i]); err != nil {
			return err
		}
	}
	var samples []float64
	for i := 1; i <= 100; i++ {
		pause()
		d, err := s.roundTrip("\x02"+strconv.Itoa(1+i%2), echoMarks[i%2])
		if err != nil {
			return err
		}
		samples = append(samples, milliseconds(d))
	}
	record("switch tabs, ms", quantile(samples, 0.5))
	return nil
}
