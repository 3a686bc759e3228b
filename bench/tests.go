package main

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// A recorder takes one figure. A metric's name ends with its unit.
type recorder func(metric string, value float64)

type test struct {
	name  string
	suits func(target) bool // nil: every target
	run   func(*session, recorder) error
}

// samples says how often a round repeats the tests that time one short event. A single sample of
// those can be off by half on a virtual machine.
var samples = map[string]int{"start": 9, "echo": 3, "throughput": 3, "run": 3, "send-keys": 3, "race": 3}

var tests = []test{
	{"start", nil, coldStart},
	{"echo", nil, launched(func(s *session, record recorder) error { return echoLatency(s, "key echo", record) })},
	{"flood", hasTabs, launched(echoBesideFlood)},
	{"throughput", nil, launched(throughput("ascii"))},
	{"throughput", nil, launched(throughput("colour"))},
	{"throughput", nil, launched(throughput("unicode"))},
	{"throughput", nil, launched(throughput("tui"))},
	{"run", takesCalls, launched(warmCall)},
	{"send-keys", speaksTmux, launched(sendKeys)},
	{"race", takesCalls, launched(warmRace)},
	{"race", isBerth, func(s *session, record recorder) error {
		return coldRace(s, 50, prefixed("50 racing runs with no server up, ", record))
	}},
	{"services", isBerth, manyServices},
	{"pipe", isBerth, launched(pipeSpeed)},
	// The two that take calls also share their copy-mode keys.
	{"search", takesCalls, func(s *session, record recorder) error {
		return searchHistory(s, 100000, prefixed("100,000 lines: ", record))
	}},
	{"memory", hasTabs, launched(memory)},
	{"bytes", takesCalls, neovimBytes(plainTerminal)},
	{"bytes", takesCalls, neovimBytes(marginsTerminal)},
	{"bytes", takesCalls, launched(htopBytes)},
	{"bytes", takesCalls, launched(tabSwitchBytes)},
	{"popup", speaksTmux, popupOpening},
	{"sessions", speaksTmux, launched(switchSessions)},
	{"disk", isBerth, diskWrites},
}

// launched runs a test once the target shows its first prompt.
func launched(run func(*session, recorder) error) func(*session, recorder) error {
	return func(s *session, record recorder) error {
		if _, err := s.launch(); err != nil {
			return err
		}
		return run(s, record)
	}
}

func prefixed(prefix string, record recorder) recorder {
	return func(metric string, value float64) { record(prefix+metric, value) }
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func coldStart(s *session, record recorder) error {
	d, err := s.launch()
	if err == nil {
		record("cold start to a prompt, ms", milliseconds(d))
	}
	return err
}

// pause leaves an uneven gap, which keeps keys from locking onto a frame timer.
func pause() { time.Sleep(5*time.Millisecond + rand.N(17*time.Millisecond)) }

func echoLatency(s *session, label string, record recorder) error {
	if err := s.startGuest("echo"); err != nil {
		return err
	}
	const keys = 200
	var samples []float64
	for i := range keys {
		pause()
		d, err := s.roundTrip("a", echoMarks[i%len(echoMarks)])
		if err != nil {
			return err
		}
		samples = append(samples, milliseconds(d))
	}
	record(label+" p50, ms", quantile(samples, 0.5))
	record(label+" p99, ms", quantile(samples, 0.99))
	return nil
}

func echoBesideFlood(s *session, record recorder) error {
	if err := s.startGuest("flood log"); err != nil {
		return err
	}
	if err := s.press(append([]string{"\r"}, s.target.newTab...)...); err != nil {
		return err
	}
	time.Sleep(time.Second)
	return echoLatency(s, "key echo beside a flooding tab", record)
}

// show has the guest print in the focused tab, and times it until its end is on the screen.
func (s *session) show(args string) (time.Duration, error) {
	if err := s.startGuest(args); err != nil {
		return 0, err
	}
	return s.roundTrip("\r", doneMark)
}

func speed(d time.Duration) float64 { return workloadBytes / 1e6 / d.Seconds() }

func throughput(kind string) func(*session, recorder) error {
	return func(s *session, record recorder) error {
		d, err := s.show("print " + kind)
		if err == nil {
			record(kind+", "+speedUnit, speed(d))
		}
		return err
	}
}

// settle is how long a target gets to finish with earlier work before its memory is read.
const settle = 6 * time.Second

// searchHistory fills a tab, and times a search from its end to its first line.
func searchHistory(s *session, lines int, record recorder) error {
	if err := s.configure(lines + rows); err != nil {
		return err
	}
	if _, err := s.launch(); err != nil {
		return err
	}
	filled, err := s.show(fmt.Sprint("fill ", lines))
	if err != nil {
		return err
	}
	time.Sleep(settle)
	megabytes := s.usage().megabytes
	if err := s.press("\x02", "["); err != nil {
		return err
	}
	time.Sleep(time.Second)
	if err := s.press("?"); err != nil {
		return err
	}
	found, err := s.roundTrip(needle+"\r", foundMark)
	if err == nil {
		record("print, ms", milliseconds(filled))
		record("memory, MB", megabytes)
		record("search, ms", milliseconds(found))
	}
	return err
}

// idle is how long a target is watched while nothing happens.
const idle = 4 * time.Second

func (s *session) acrossIdle() (before, after usage) {
	before = s.usage()
	time.Sleep(idle)
	return before, s.usage()
}

func memory(s *session, record recorder) error {
	time.Sleep(time.Second)
	record("one empty tab, MB", s.usage().megabytes)
	for range 20 {
		if _, err := s.show("fill 10000"); err != nil {
			return err
		}
		if err := s.press(s.target.newTab...); err != nil {
			return err
		}
	}
	time.Sleep(settle)
	before, after := s.acrossIdle()
	record("20 tabs of 10,000 lines, MB", before.megabytes)
	record("idle with 20 tabs, % of a core", 100*(after.cpu-before.cpu).Seconds()/idle.Seconds())
	record("idle with 20 tabs, wake-ups a second", after.wakeUpsSince(before)/idle.Seconds())
	return nil
}
