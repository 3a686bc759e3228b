package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// machine describes the hardware in a few words.
func machine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if label, name, _ := strings.Cut(line, ":"); strings.TrimSpace(label) == "model name" {
			cpu = strings.TrimSpace(name)
		}
	}
	return fmt.Sprintf("%d cores of %s, %.0f GB, %s", runtime.NumCPU(), cpu, sumField("/proc/meminfo", "MemTotal:")/(1<<20), runtime.Version())
}

// ticks counts the processors' time at work, and the time that a virtual machine's host withheld.
type ticks struct{ worked, stolen float64 }

func readTicks() ticks {
	stat, _ := os.ReadFile("/proc/stat")
	return parseTicks(string(stat))
}

func parseTicks(stat string) ticks {
	var user, nice, system, idle, waiting, irq, softIRQ, stolen float64
	_, _ = fmt.Sscan(strings.TrimPrefix(stat, "cpu"), &user, &nice, &system, &idle, &waiting, &irq, &softIRQ, &stolen)
	return ticks{worked: user + nice + system + irq + softIRQ, stolen: stolen}
}

// stolenSince returns the share that was withheld.
func (t ticks) stolenSince(before ticks) float64 {
	stolen := t.stolen - before.stolen
	return stolen / (stolen + t.worked - before.worked)
}
