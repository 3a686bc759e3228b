// Package timelimit lets a test build of berth wait where a release would give up. A test that holds
// a process still, or runs on a loaded machine, then depends on no clock.
package timelimit

import "time"

// lifted is set with the linker's -X flag, and only by tests.
var lifted string

// Of returns the time after which to give up: limit, or in such a build longer than any test lasts.
func Of(limit time.Duration) time.Duration {
	if lifted != "" {
		return time.Hour
	}
	return limit
}
