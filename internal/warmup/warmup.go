// Package warmup owns the work that a second processor can do while the first initializes the packages,
// which is half of a call's start. All of it would be done later anyway. To be initialized early, the
// package imports only a few of the standard library's.
package warmup

import (
	"hash/crc32"
	"os"
	"os/signal"
	"syscall"
)

func init() {
	go crc32.MakeTable(crc32.Castagnoli) // it is made once, and the compression library asks for it

	// Attaching and running catch signals, the first of which starts three threads. SIGWINCH is
	// ignored whether or not it is caught.
	if len(os.Args) == 1 || len(os.Args) > 1 && os.Args[1] == "run" {
		go signal.Notify(make(chan os.Signal, 1), syscall.SIGWINCH)
	}
}
