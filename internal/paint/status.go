package paint

import (
	"encoding/base64"
	"fmt"

	"berth/internal/vt"
)

const statusQuery = "\x1b]7501;?\x1b\\"

// appendStatus adds an OSC 7501 report, which clears the record for the zero Status.
func appendStatus(out []byte, status vt.Status) []byte {
	if status = status.Valid(); status.State == vt.NoState {
		return append(out, "\x1b]7501;state=clear\x1b\\"...)
	}
	out = fmt.Appendf(out, "\x1b]7501;state=%s:app=berth", status.State)
	if status.Kind != vt.NoKind {
		out = fmt.Appendf(out, ":kind=%s", status.Kind)
	}
	if status.HasProgress {
		out = fmt.Appendf(out, ":progress=%d", status.Progress)
	}
	if status.Message != "" {
		out = base64.StdEncoding.AppendEncode(append(out, ":msg="...), []byte(status.Message))
	}
	return append(out, "\x1b\\"...)
}

func (p *Painter) appendStatusChange() {
	if status := p.stage.scene.Status; status != p.status && p.screen.features.ProgramStatus {
		p.status, p.screen.out = status, appendStatus(p.screen.out, status)
	}
}

// Parting returns what takes back the status that the terminal was told. It is for after Close.
func (p *Painter) Parting() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.status.State == vt.NoState {
		return nil
	}
	return appendStatus(nil, vt.Status{})
}
