package remote

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"berth/internal/machine"
	"berth/internal/proc"
)

// farProcess is a line of the far side's process table.
type farProcess struct {
	machine.Process
	foreground int
}

// parseLook reads what agent.sh's look printed: stty's settings, then lines of /proc/PID/stat or
// of ps, which may cover the whole machine.
func parseLook(text string, shell int) machine.Look {
	settings, table, _ := strings.Cut(text, "processes\n")
	flags := strings.Fields(settings)
	look := machine.Look{Canonical: slices.Contains(flags, "icanon"), Echo: slices.Contains(flags, "echo")}
	var tree []farProcess
	children := map[int][]farProcess{}
	reading := map[int]bool{}
	for line := range strings.Lines(table) {
		if pid, ok := strings.CutPrefix(line, "reads "); ok {
			n, _ := strconv.Atoi(strings.TrimSpace(pid))
			reading[n] = true
		} else if p, ok := parseProcess(strings.TrimPrefix(line, "stat ")); ok && p.PID == shell {
			look.Foreground = p.foreground
			tree = []farProcess{p}
		} else if ok {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(tree); i++ {
		p := tree[i]
		tree = append(tree, children[p.PID]...)
		delete(children, p.PID)
		if p.State != proc.Zombie {
			if reading[p.PID] && p.Group == look.Foreground {
				p.Input = proc.OnlyInput
			}
			look.Processes = append(look.Processes, p.Process)
		}
	}
	return look
}

func parseProcess(line string) (p farProcess, ok bool) {
	var numbers []string // pid, parent, group, foreground group
	var state string
	pid, rest, _ := strings.Cut(line, " ")
	if end := strings.LastIndexByte(rest, ')'); pid != "" && strings.HasPrefix(rest, "(") && end > 0 {
		fields := strings.Fields(rest[end+1:])
		if len(fields) < 6 {
			return p, false
		}
		numbers, state, p.Name = []string{pid, fields[1], fields[2], fields[5]}, fields[0], rest[1:end]
	} else {
		fields := strings.Fields(line)
		if len(fields) < 6 {
			return p, false
		}
		numbers, state = fields[:4], fields[4]
		p.Name = strings.TrimPrefix(path.Base(strings.Join(fields[5:], " ")), "-")
	}
	for i, into := range []*int{&p.PID, &p.Parent, &p.Group, &p.foreground} {
		var err error
		if *into, err = strconv.Atoi(numbers[i]); err != nil {
			return p, false
		}
	}
	switch state[0] {
	case 'S', 'I':
		p.State = proc.Sleeping
	case 'T', 't':
		p.State = proc.Stopped
	case 'Z', 'X':
		p.State = proc.Zombie
	}
	return p, true
}
