package workspace

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"berth/internal/vt"
)

func TestAStormOfNotificationsIsCutShort(t *testing.T) {
	t.Parallel()
	var n notifier
	start, passed := time.Now(), []int{}
	for tenths := range 120 {
		if n.allows(Alert{Kind: Notified, Text: strconv.Itoa(tenths)}, start.Add(time.Duration(tenths)*time.Second/10)) {
			passed = append(passed, tenths)
		}
	}
	assert.Equal(t, []int{0, 1, 2, 3, 4, 50, 100}, passed)
}

func TestOnePieceOfNewsIsOneNotification(t *testing.T) {
	t.Parallel()
	var n notifier
	start, done := time.Now(), Alert{Kind: Reported, Status: vt.Status{State: vt.Done}}
	assert.True(t, n.allows(done, start))
	assert.False(t, n.allows(Alert{Kind: Notified, Text: "Done"}, start.Add(time.Second)), "the program's own word of it")
	assert.False(t, n.allows(done, start.Add(3*time.Second)))
	assert.True(t, n.allows(Alert{Kind: Reported, Status: vt.Status{State: vt.Blocked}}, start.Add(3*time.Second)))
}
