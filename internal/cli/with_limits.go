package cli

import (
	"fmt"
	"os"

	"berth/internal/limits"
	"berth/internal/plain"
)

// exitCannotExecute is what a shell gives for a program that it cannot start.
const exitCannotExecute = 126

// withLimits becomes a program, for the server. It takes limits and then the program's words, none
// of which may be read as a flag, so it is not among the commands.
func withLimits(args []string) int {
	err := limits.Parse(args[0]).Exec(args[1:])
	fmt.Fprintln(os.Stderr, "berth:", plain.Printable(err.Error()))
	return exitCannotExecute
}
