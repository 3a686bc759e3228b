package envvar

// Event names the event that a hook runs for. It is set only in a hook or a key's line.
const Event = "BERTH_EVENT"

// OfEvent names the variables that describe that event, and that a terminal must not inherit.
func OfEvent() []string {
	return []string{
		Event, "BERTH_SESSION", "BERTH_TAB", "BERTH_CWD", "BERTH_NAME", "BERTH_COMMAND", "BERTH_EXIT_CODE",
		"BERTH_STATUS", "BERTH_TITLE", "BERTH_MESSAGE",
	}
}
