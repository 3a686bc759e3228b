# ble.sh is a line editor in place of readline, and draws the prompt itself. While it is attached, its
# own hooks and widgets do the work of berth's prompts and bindings.

function ble/widget/__berth_key {
	\local READLINE_LINE="$_ble_edit_str" READLINE_POINT="$_ble_edit_ind" accept=
	__berth_answer && accept=1
	if [[ $READLINE_LINE != "$_ble_edit_str" ]]; then
		ble-edit/content/reset-and-check-dirty "$READLINE_LINE"
		_ble_edit_ind=$READLINE_POINT _ble_edit_mark=0
	fi
	if [[ $accept ]]; then ble/widget/accept-line; fi
}

# ble.sh has the tty by the time that it calls the prompt's hooks.
__berth_ble_prompt() {
	if [[ ! ${__berth_ble_bound-} ]]; then
		__berth_ble_bound=1
		# ble.sh must get to the end of its own code, and its trap drops only the command.
		__berth_unwind() {
			# bash goes back into a read after a trap. The run's file puts the input back when the line ends.
			if [[ $BASH_COMMAND == 'builtin read'* || $BASH_COMMAND == read || $BASH_COMMAND == 'read '* ]]; then 'exec' </dev/null; fi
			\kill -s INT $$
			\:
		}
		blehook PREEXEC+=__berth_ble_exec
		blehook POSTEXEC+=__berth_ble_end
		# A keymap that has a binding before ble.sh has loaded it is never loaded.
		blehook/eval-after-load keymap_emacs "ble-bind -m emacs -f 'C-^' __berth_key"
		blehook/eval-after-load keymap_vi "ble-bind -m vi_imap -f 'C-^' __berth_key; ble-bind -m vi_nmap -f 'C-^' __berth_key"
	fi
	# It draws its first prompt long before it reads keys.
	if [[ ${ble_attach_first_prompt-} ]]; then blehook ATTACH!=__berth_ble_attached; else __berth_mark prompt; fi
}

__berth_ble_attached() { __berth_mark prompt; }

__berth_ble_exec() { __berth_mark exec; }

# An interrupt has ble.sh leave the run's file. The run must end before ble.sh prints its note on that
# and sets the tty's modes, which the end of the run would take back.
__berth_ble_end() { __berth_end $? 2>/dev/null; }

# A start-up file that ends with ble-attach has had its first prompt drawn, and PROMPT_COMMAND put away.
__berth_ble_ready() {
	ble-edit/restore-PS1
	__berth_install
	ble-edit/adjust-PS1
	__berth_ble_prompt
}
