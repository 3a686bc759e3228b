package terminals_test

import (
	"context"
	"fmt"
	"log"

	"berth/terminals"
)

// A command runs in a shell of its own, in a directory and with that directory's environment active.
func Example() {
	manager, err := terminals.NewManager(terminals.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer manager.Shutdown(false)
	spec, err := manager.Resolve(".", "auto")
	if err != nil {
		log.Panic(err)
	}
	ticket, err := manager.Submit(terminals.Request{Spec: spec, Argv: []string{"python", "-c", "import sys; print(sys.prefix); exit(3)"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(ticket.Run.Wait(context.Background()))
}
