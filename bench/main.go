// Bench measures berth from the outside, beside tmux, zellij and screen, and prints Markdown.
//
// It builds berth, plays the outer terminal (a 200x50 pty), starts each multiplexer in it with a
// private HOME, types into its shell and times what comes back. "bare" is the same work with no
// multiplexer: the limit of this machine's ptys. Linux only.
//
//	go run ./bench                                   everything, with the peers found in PATH
//	go run ./bench -only echo,run tmux=/path/to/tmux berth
//	go run ./bench -only echo,run earlier=/path/to/berth berth
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == "guest" {
		guest(os.Args[2:])
		return
	}
	rounds := flag.Int("rounds", 3, "rounds; targets take turns at each test, and the median is shown")
	only := flag.String("only", strings.Join(testNames(), ","), "the tests to run")
	flag.Parse()
	if err := run(*rounds, strings.Split(*only, ","), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func testNames() []string {
	var names []string
	for _, t := range tests {
		names = append(names, t.name)
	}
	return append(slices.Compact(names), "scale")
}

func run(rounds int, only, args []string) error {
	for _, name := range only {
		if !slices.Contains(testNames(), name) {
			return fmt.Errorf("no test is named %q; there are %s", name, strings.Join(testNames(), ", "))
		}
	}
	if err := adoptOrphans(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	defer endDescendants()
	targets, err := findTargets(args, scratch)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	b := bench{ctx: ctx, scratch: scratch, report: report{targets: targets}}
	before := readTicks()
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		b.compare(only)
		if i := slices.IndexFunc(targets, func(tg target) bool { return tg.name == "berth" }); i >= 0 && slices.Contains(only, "scale") {
			b.scale(targets[i])
		}
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	fmt.Print(b.report.markdown(machine(), rounds))
	fmt.Printf("\nThe host withheld %.0f%% of the processor time that was asked for.\n", 100*readTicks().stolenSince(before))
	return errors.Join(b.failures...)
}

// A bench is one run of the whole benchmark.
type bench struct {
	ctx      context.Context
	scratch  string
	report   report
	failures []error
}

// compare has the targets take turns at each sample, since a machine's speed drifts within minutes.
func (b *bench) compare(only []string) {
	for _, t := range tests {
		if !slices.Contains(only, t.name) {
			continue
		}
		for _, tg := range slices.Repeat(b.report.targets, max(samples[t.name], 1)) {
			if t.suits == nil || t.suits(tg) {
				b.measure(t.name, tg, func(s *session) error {
					return t.run(s, func(metric string, value float64) { b.report.compared.add(metric, tg.name, value) })
				})
			}
		}
	}
}

func (b *bench) scale(tg target) {
	for _, t := range scaleTests {
		for i, n := range t.sizes {
			b.measure("scale", tg, func(s *session) error {
				return t.run(s, n, func(metric string, value float64) {
					b.report.scaled.add(fmt.Sprintf("%d, then %d %s: %s", t.sizes[0], t.sizes[1], t.unit, metric), scaleColumns[i], value)
				})
			})
		}
	}
}

// measure runs one test in a session of its own.
func (b *bench) measure(name string, tg target, test func(*session) error) {
	if b.ctx.Err() != nil {
		return
	}
	s, err := newSession(b.ctx, tg, b.scratch)
	if err == nil {
		err = test(s)
		s.close()
	}
	if err != nil {
		b.failures = append(b.failures, fmt.Errorf("%s: %s: %w", tg.name, name, err))
	}
}
