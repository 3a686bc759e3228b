package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReportComparesWithTheBestPeerOfEachRow(t *testing.T) {
	r := report{targets: known}
	for _, metric := range []string{"ascii, MB/s", "echo, ms"} {
		for column, value := range map[string]float64{"bare": 100, "tmux": 10, "screen": 25, "berth": 50, earlier: 40} {
			for _, round := range []float64{9 * value, value, 0} {
				r.compared.add(metric, column, round)
			}
		}
	}
	r.compared.add("alone, ms", "berth", 1.234)
	r.scaled.add("tabs", "small", 2)
	r.scaled.add("tabs", "large", 19)
	assert.Contains(t, r.markdown("a machine", 3), `
| | bare | tmux | zellij | screen | berth | berth ÷ tmux | ÷ best peer | ÷ bare | ÷ earlier |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|
| ascii, MB/s | 100 | 10.0 |  | 25.0 | 50.0 | 5.00x | 2.00x | 0.50x | 1.25x |
| echo, ms | 100 | 10.0 |  | 25.0 | 50.0 | 5.00x | 5.00x | 0.50x | 1.25x |
| alone, ms |  |  |  |  | 1.23 |  |  |  |  |

| | small | large | growth |
|---|--:|--:|--:|
| tabs | 2.00 | 19.0 | 9.50x |
`)
}
