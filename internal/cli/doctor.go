package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"berth/internal/doctor"
)

func init() {
	register(command{
		use: "doctor [--json]", group: groupSetup, json: true,
		short: "Check the set-up, and say what to do",
		long: `Check the version, config, server, state folder, terminal, pictures, clipboard and shell, this project's
berth.toml and services, and which tmux commands were refused, and say what to do about each fault.
The shell is really tried, with your start-up files, in a throwaway server: your own tabs are not
touched. It exits 1 if a check fails; a warning is no failure.`,
		example: "berth doctor",
		do:      examine,
	})
}

func examine(ctx context.Context, in *invocation) error {
	paths, err := in.paths()
	if err != nil {
		return err
	}
	// The throwaway server must be stopped however this ends.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var findings []doctor.Finding
	failed := false
	for finding := range doctor.Examine(ctx, paths) {
		findings, failed = append(findings, finding), failed || finding.Status == doctor.Fail
		if !in.json {
			printFinding(finding)
		}
	}
	if in.json {
		if err := printJSON(findings); err != nil {
			return err
		}
	}
	if failed {
		return exitStatus(exitFailure)
	}
	return nil
}

func printFinding(f doctor.Finding) {
	head := fmt.Sprintf("%-4s  %-9s  ", f.Status, f.Check)
	for line := range strings.Lines(printableLines(f.Detail + "\n" + f.Advice)) {
		fmt.Print(head, line)
		head = strings.Repeat(" ", len(head))
	}
}
