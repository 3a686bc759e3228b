# The shell's own notes on a program ("Killed") are not its output. A line's `exec >file` ends with it.
case ${BASH_VERSION-}:${PROMPT_COMMAND-} in
?*:*__berth_dropped*) ;; # with a trap, bash would go on with the line after Ctrl-C
*) \trap '{ __berth_abort 130; } 2>/dev/null' INT ;;
esac
if ! { __berth_begin && __berth_prepare; }; then
	case ${BASH_VERSION-} in [234].*) \[ -z "$(\trap -p INT)" ] || \trap ' ' INT ;; *) \trap - INT ;; esac
	__berth_end 125 2>/dev/null
elif \[ "$__berth_form" = program ]; then
	__berth_start
	# dash drops the redirections of a subshell that is alone in a group.
	{ \:; @@ 2>&9 9>&-; } 9>&2 2>/dev/null
	{ __berth_end $?; } 2>/dev/null
else
	__berth_setup_run
	__berth_start
	__berth_eval 9<&0 <&9 9>&1 >&9 9>&2 2>&9 9>&-@@
	{ __berth_code=$?; \set +e; __berth_end $__berth_code; } 2>/dev/null
fi
