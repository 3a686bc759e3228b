package doctor

import (
	"strings"
	"time"

	"berth/internal/tmux"
)

// lately is how long a refused tmux command is worth telling of.
const lately = 7 * 24 * time.Hour

func (e examination) checkTmux() Finding {
	var refused []string
	for _, r := range tmux.Refusals(e.paths) {
		if time.Since(r.Time) < lately {
			refused = append(refused, r.Text)
		}
	}
	if refused == nil {
		return fine("no command was refused in the last week")
	}
	return warning("refused in the last week: "+strings.Join(refused, "; "),
		"A tool wanted more of tmux than berth has. 'berth tmux list-commands' shows what it has.")
}
