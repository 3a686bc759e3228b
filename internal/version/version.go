// Package version owns the name of this build.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

// release is set by the packager: -ldflags "-X berth/internal/version.release=1.2.3".
var release string

// String names this build in one word: the release it was packaged as, else the version that the
// Go toolchain stamped it with, else "dev".
func String() string {
	if release != "" {
		return strings.TrimPrefix(release, "v")
	}
	return stamped()
}

// stamped is asked at each connection, and reading the build's information takes a while.
var stamped = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	return fromBuild(info)
})

const unknown = "dev"

func fromBuild(info *debug.BuildInfo) string {
	if v := info.Main.Version; v != "" && v != "(devel)" {
		return strings.TrimPrefix(v, "v")
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return unknown + "-" + setting.Value[:min(12, len(setting.Value))]
		}
	}
	return unknown
}
