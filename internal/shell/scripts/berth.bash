# berth's integration for bash 4.4 and later. It is read with aliases off.
__berth_dir=$BERTH_PRIVATE
\. "$__berth_dir/common.builtin.sh"

__berth_cd() { \cd -- "$1"; }

__berth_claim() {
	\local -
	\set -C
	\: >"$1"
}

# Does what the shell would have done for a person who went to the directory and typed the command.
__berth_hooks() {
	\local hook typed="${__berth_typed-}"
	\unset __berth_typed
	__berth_same_traps=
	__berth_show_preexec
	__berth_follow_in || \return 1
	if [[ $PWD != "$__berth_pwd" ]]; then
		for hook in ${PROMPT_COMMAND[@]+"${PROMPT_COMMAND[@]}"}; do
			hook=${hook//"$__berth_first"/}
			\eval -- "${hook//"$__berth_last"/:}"
		done </dev/null >/dev/null
		__berth_cd "$__berth_cwd" || \return 1
	fi
	__berth_hook_first
	if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then
		__bp_preexec_interactive_mode=
		for hook in ${preexec_functions[@]+"${preexec_functions[@]}"}; do
			if \declare -F "$hook" >/dev/null; then "$hook" "$typed"; fi
		done
	else
		\eval -- "${__berth_debug-}"
	fi </dev/null
	if \declare -F _direnv_hook >/dev/null; then __berth_direnv; fi
	if \declare -F _mise_hook >/dev/null; then _mise_hook; fi
	\return 0
}

__berth_remember() {
	__berth_typed=$1
	\history -s -- "$1"
}

# Guards the shell against a line's exit, set -e and other options.
__berth_setup_run() {
	__berth_options=$SHELLOPTS __berth_shopts=$BASHOPTS __berth_their_exit= __berth_cancelled=
	\unset __berth_same_traps
	\jobs -n # or the news of an earlier line's job would come in the midst of this one's output
	__berth_watch_trap
	if \declare -F exit >/dev/null; then __berth_their_exit=$(\declare -f exit); fi
	exit() {
		\local status="${1-$?}"
		if ((BASHPID != $$)); then \exit "$status"; fi
		[[ $status =~ ^-?[0-9]+$ ]] || status=2
		__berth_abort $((10#${status#-} * ${status//[0-9]/}1 & 255))
	} 2>/dev/null
	\set -E
	\trap '{ __berth_failed $? || \return 130; } 2>/dev/null' ERR
}

__berth_failed() {
	__berth_sprung=1
	[[ ${__berth_phase-} ]] && ((BASHPID == $$)) || \return 0
	[[ ! $__berth_cancelled ]] || \return 1
	if [[ $- == *e* ]]; then __berth_abort "$1"; fi
}

# This springs within the ERR trap if the command that berth stopped has failed. bash would never
# spring that again after an unwinding from here, so it is left to return from one function after another.
__berth_cancel() {
	[[ ${__berth_phase-} ]] || \return 0
	\set +e
	if [[ $(\trap -p ERR) == *__berth_failed* ]]; then
		__berth_sprung=
		\false
		[[ $__berth_sprung ]] || { __berth_cancelled=1 && \return; }
	fi
	__berth_abort 130
}

__berth_undo_run() {
	[[ ${__berth_options-} ]] || \return 0
	\set +eE
	\unset -f exit
	\trap - ERR
	[[ ${BLE_ATTACHED-} ]] || __berth_untrap
	\shopt -u expand_aliases
	\eval "$__berth_their_exit"
	\eval "${__berth_traps:+\\builtin }${__berth_traps//$'\ntrap -- '/$'\n\\builtin trap -- '}"
	__berth_reset "$SHELLOPTS" "$__berth_options" 'set +o' 'set -o'
	__berth_reset "$BASHOPTS" "$__berth_shopts" 'shopt -u' 'shopt -s'
	__berth_options=
	__berth_install
}

# __berth_reset NOW BEFORE OFF ON takes a list of options back to what it was.
__berth_reset() {
	[[ $1 != "$2" ]] || \return 0
	\local name IFS=' '
	for name in ${1//:/ }; do [[ :$2: == *:$name:* ]] || builtin $3 "$name"; done
	for name in ${2//:/ }; do [[ :$1: == *:$name:* ]] || builtin $4 "$name"; done
}

# Answers berth's key in READLINE_LINE, and succeeds if that is to be accepted.
__berth_answer() {
	\local accept=1
	if [[ -e $__berth_dir/sync ]]; then \. "$__berth_dir/sync"; fi
	if [[ -e $__berth_run ]]; then
		if [[ $READLINE_LINE ]]; then
			__berth_point=$((${#__berth_half} + READLINE_POINT))
			__berth_half+=$READLINE_LINE
		fi
		READLINE_LINE=$__berth_fixed READLINE_POINT=0 accept=0
		if \declare -F . >/dev/null; then READLINE_LINE=' \builtin'$READLINE_LINE; fi
		[[ :${HISTIGNORE-}: == *':*$__berth_run*:'* ]] ||
			\declare -g HISTIGNORE="${HISTIGNORE:+$HISTIGNORE:}"'*$__berth_run*' 2>/dev/null # it may be read-only
		__berth_hide_preexec
	elif [[ $__berth_half ]]; then
		[[ $READLINE_LINE ]] && __berth_point=$((${#__berth_half} + READLINE_POINT))
		READLINE_LINE=$__berth_half$READLINE_LINE READLINE_POINT=$__berth_point __berth_half=
	fi
	__berth_mark "key;${__berth_half:+1}"
	\return $accept
}

# berth's key is a macro of two steps: this function, then whatever it binds the second step to.
__berth_key() {
	\local status=$? step=redraw-current-line keymap
	if [[ ${__berth_history_at-$HISTCMD} != "$HISTCMD" ]]; then
		__berth_mark more
	elif __berth_answer; then
		step=accept-line
	fi
	for keymap in emacs vi-insert vi-command; do \bind -m $keymap '"\C-x\C-_zb": '$step; done
	\return $status
}

# bash-preexec's hooks are to get the run's command, and not the line that starts it.
__berth_hide_preexec() {
	[[ ${preexec_functions[*]-} ]] || \return 0
	__berth_preexec=("${preexec_functions[@]}") preexec_functions=()
}

__berth_show_preexec() {
	[[ ${__berth_preexec[*]-} ]] || \return 0
	preexec_functions=("${__berth_preexec[@]}") __berth_preexec=()
}

# A DEBUG trap takes the first command after the user's prompt hooks for the one that was typed, so it
# must not see berth's. The argument is what `trap -p DEBUG` prints where no function or file hides it.
__berth_hide_from_debug() {
	[[ $1 != *__berth_* ]] || \return 0
	\eval "\\set -- $1"
	__berth_debug=${3-}
	[[ $__berth_debug ]] || \return 0
	\trap -- 'case "$BASH_COMMAND ${FUNCNAME[*]-}" in *__berth_*) ;; *) '"$__berth_debug"$'\n;; esac' DEBUG
}

# Runs first before the prompt after a run, and else as part of the last hook.
__berth_done() {
	\local status="${1-$?}"
	__berth_cancelled=
	if [[ ${PROMPT_COMMAND-} == *"$__berth_first"* ]]; then PROMPT_COMMAND=${PROMPT_COMMAND//"$__berth_first"/}; fi
	if [[ ${__berth_phase-} ]]; then __berth_end "$status" 2>/dev/null; fi
	__berth_mark "done;$status"
	__berth_said_done=1
	__berth_show_preexec
	__berth_follow_back
	\return "$status"
}

# Runs last before each prompt, and mends whatever the user's hooks and commands took away.
__berth_prompt() {
	[[ ${__berth_said_done-} ]] || __berth_done "$1" || \:
	__berth_said_done=
	if (($# > 1)); then __berth_hide_from_debug "$2"; fi
	\unset __berth_same_traps
	__berth_install
	# Without an array, the last hook is not told the command's status.
	((__berth_array)) || __berth_hook_first
	# bash-preexec sets its trap at the first prompt, in time to see this hook and stand down.
	if [[ ${bash_preexec_imported-}${__bp_imported-} ]]; then __bp_preexec_interactive_mode=on; fi
	__berth_mark before
	if [[ ${BLE_ATTACHED-} ]]; then __berth_ble_prompt; else __berth_readline_prompt; fi
	\return "$1"
} 2>/dev/null

__berth_readline_prompt() {
	\local keymap
	__berth_marked PS0 exec '' ''
	# Without that mark, a new entry in the history tells that the shell reads the rest of a command.
	__berth_marked PS2 more '\[' '\]' || __berth_history_at=$HISTCMD
	for keymap in emacs vi-insert vi-command; do
		\bind -m $keymap '"\C-^": "\C-x\C-_za\C-x\C-_zb"'
		\bind -m $keymap -x '"\C-x\C-_za": __berth_key'
	done
	# A PS1 that cannot be changed, or that children inherit, is left as it is.
	if [[ ${PS1+${PS1@a}} == *[rx]* ]]; then
		[[ ${PS1@a} == *r* ]] || __berth_marked PS1 prompt '\[' '\]' remove
		__berth_mark 'prompt;early'
	else
		__berth_marked PS1 prompt '\[' '\]'
	fi
}

# __berth_marked NAME MARK OPEN CLOSE [remove] ends a prompt with a mark, which no child is to inherit.
# The mark names the nonce without holding it, so a printed prompt makes none.
__berth_marked() {
	\local mark='${__berth_nonce:+\e]7433;$__berth_nonce;'"$2"'\a}' text="${!1-}"
	\shopt -q promptvars || mark='\e]7433;'$__berth_nonce';'$2'\a'
	mark=$3$mark$4
	if [[ ${5-} ]]; then
		\printf -v "$1" %s "${text//"$mark"/}"
	else
		[[ $text == *"$mark" ]] || \printf -v "$1" %s "${text//"$mark"/}$mark" || \return 1
		\export -n "$1"
	fi
}

__berth_hook_first() {
	[[ ${PROMPT_COMMAND-} == "$__berth_first"* ]] || PROMPT_COMMAND=$__berth_first${PROMPT_COMMAND:+${PROMPT_COMMAND//"$__berth_first"/}}
}

# Puts the last hook in its place. Where PROMPT_COMMAND can be an array it has an element of its own,
# which outlasts an assignment such as that of a ~/.bashrc that is read again. bash-preexec insists on
# the very end, and would move its own hook there at every prompt.
__berth_install() {
	\local IFS=$'\n' theirs=$'\n__bp_interactive_mode' index end=0
	\local all=$'\n'"${PROMPT_COMMAND[*]-}"
	[[ ${all%"$theirs"} != *$'\n'"$__berth_last" ]] || \return 0
	for index in "${!PROMPT_COMMAND[@]}"; do
		all=${PROMPT_COMMAND[index]//$'\n'"$__berth_last"/}
		all=${all//"$__berth_last"/:}
		if ((index == 0)); then
			PROMPT_COMMAND=$all
		elif [[ $all == : ]]; then
			\unset 'PROMPT_COMMAND[index]'
		else
			PROMPT_COMMAND[index]=$all end=$index
		fi
	done
	all=${PROMPT_COMMAND[end]-}
	if ((!__berth_array)); then
		[[ ${PROMPT_COMMAND-} == *"$theirs" ]] || theirs=
		all=${PROMPT_COMMAND-}
		PROMPT_COMMAND=${all%"$theirs"}$'\n'$__berth_last$theirs
	elif [[ $'\n'$all == "$theirs" ]]; then
		PROMPT_COMMAND[end]=$__berth_last PROMPT_COMMAND[end + 1]=$all
	else
		PROMPT_COMMAND[end + 1]=$__berth_last
	fi
	\export -n PROMPT_COMMAND
}

__berth_ready() { if [[ ${BLE_ATTACHED-} ]]; then __berth_ble_ready; else __berth_install; fi; }

__berth_array=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501))
__berth_first=$'__berth_done\n'
# The DEBUG trap is read again after anything but a run's program, since that costs a process.
__berth_last='__berth_prompt $? ${__berth_same_traps-"$(\builtin trap -p DEBUG)"}'
__berth_half=
__berth_kind=bash
\trap '{ __berth_cancel; } 2>/dev/null' URG
\. "$__berth_dir/ble.bash"
