package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"
)

// warmCall times `berth run -- true`, which waits for the result, or `tmux send-keys`, which does not.
func warmCall(s *session, record recorder) error {
	return timeCalls(s, record, "warm `run -- true` or `send-keys`, ms", s.target.call("true"))
}

// sendKeys times the same command of tmux, which berth does through its adapter.
func sendKeys(s *session, record recorder) error {
	args := []string{"send-keys", "true", "Enter"}
	if isBerth(s.target) {
		args = append([]string{"tmux"}, args...)
	}
	return timeCalls(s, record, "`tmux send-keys`, ms", args)
}

func timeCalls(s *session, record recorder, metric string, args []string) error {
	var samples []float64
	for range 100 {
		pause()
		start := time.Now()
		if _, err := s.output(args...); err != nil {
			return err
		}
		samples = append(samples, milliseconds(time.Since(start)))
	}
	record(metric, quantile(samples, 0.5))
	return nil
}

// race starts n callers at once, and times them until the last has ended.
func (s *session) race(n int, args func(caller string) []string) (outputs []string, d time.Duration, err error) {
	outputs, errs := make([]string, n), make([]error, n)
	var callers sync.WaitGroup
	start := time.Now()
	for i := range n {
		callers.Go(func() { outputs[i], errs[i] = s.output(args(strconv.Itoa(i))...) })
	}
	callers.Wait()
	return outputs, time.Since(start), errors.Join(errs...)
}

func warmRace(s *session, record recorder) error {
	outputs, d, err := s.race(50, func(caller string) []string { return s.target.call("echo", caller) })
	if err != nil {
		return err
	}
	for i, output := range outputs {
		if isBerth(s.target) && output != fmt.Sprintln(i) {
			return fmt.Errorf("caller %d got %q", i, output)
		}
	}
	record("50 racing callers, ms", milliseconds(d))
	return nil
}

// coldRace counts only if one terminal serves all, and each caller gets its own output.
func coldRace(s *session, n int, record recorder) error {
	outputs, d, err := s.race(n, func(caller string) []string { return []string{"run", "--json", "--", "echo", caller} })
	if err != nil {
		return err
	}
	created := 0
	for i, output := range outputs {
		var result struct {
			Created          bool
			Terminal, Output string
		}
		if json.Unmarshal([]byte(output), &result) != nil || result.Terminal != "t1" || result.Output != fmt.Sprintln(i) {
			return fmt.Errorf("caller %d got %s", i, output)
		}
		if result.Created {
			created++
		}
	}
	if created != 1 {
		return fmt.Errorf("%d callers created the terminal", created)
	}
	record("all answered, ms", milliseconds(d))
	return nil
}

// pipeSpeed times one workload as a run's output into a pipe, and then in the tab alone.
func pipeSpeed(s *session, record recorder) error {
	data := workload("ascii")
	if err := s.write("workload", string(data)); err != nil {
		return err
	}
	cmd := s.command(s.target.call("cat", "workload")...)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	got := make([]byte, len(data)+1)
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	n, _ := io.ReadFull(pipe, got) // it must end one byte short
	if n > len(data) {
		return errors.New("the run returned more than its command wrote")
	}
	if err := cmd.Wait(); err != nil {
		return err
	}
	piped := time.Since(start)
	if string(got[:n]) != string(data) {
		return fmt.Errorf("the run returned %d bytes that are not the %d written", n, len(data))
	}
	shown, err := s.show("print ascii")
	if err == nil {
		record("a run's ascii into a pipe, "+speedUnit, speed(piped))
		record("the same, % of the tab's speed", 100*speed(piped)/speed(shown))
	}
	return err
}
