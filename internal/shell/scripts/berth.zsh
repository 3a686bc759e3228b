# berth's integration for zsh.
__berth_dir=$BERTH_PRIVATE
# These functions keep sh's options whenever they are called, whatever the user's are.
# Under POSIX_TRAPS a call of a function would drop the user's EXIT trap.
\emulate -R sh -o no_posix_traps -o no_aliases -o monitor -c '\. "$__berth_dir/common.builtin.sh"'

__berth_cd() {
	\emulate -L zsh
	\cd -q -- "$1"
}

__berth_claim() {
	\emulate -L zsh -o no_clobber
	\true >$1
}

# Whatever calls the user's hooks must keep the user's options, so these are defined once more.
() {
	\setopt local_options no_aliases no_ksh_arrays
	local name
	for name in __berth_follow __berth_follow_in __berth_follow_back; do functions[$name]=${functions[$name]}; done
}

# __berth_call HOOK ARG... calls the user's functions for a hook, and fails with 1 if one of them does.
__berth_call() {
	local __berth_hook __berth_refused=0
	for __berth_hook in "$1" "${(@P)${:-$1_functions}[@]}"; do
		if [[ $__berth_hook != __berth_* ]] && \typeset -f -- "$__berth_hook" >/dev/null; then
			"$__berth_hook" "${@:2}" </dev/null || { (($? == 2)) || __berth_refused=1; }
		fi
	done
	\return $__berth_refused
}

# Does what the shell would have done for a person who went to the directory and typed the command.
__berth_hooks() {
	local typed=${__berth_typed-}
	\unset __berth_typed
	__berth_follow_in || \return 1
	if [[ $PWD != "$__berth_pwd" ]]; then
		__berth_call precmd >/dev/null
		__berth_cd "$__berth_cwd" || \return 1
	fi
	if [[ -n $typed ]]; then
		local file="${HISTFILE-} $HISTSIZE"
		if __berth_call zshaddhistory "$typed"$'\n'; then \print -rs -- "$typed"; fi
		# zsh drops a history that one of these hooks has pushed, but only if it called the hook itself.
		while [[ "${HISTFILE-} $HISTSIZE" != "$file" ]] && \fc -P; do \:; done
	fi
	__berth_call preexec "$typed" "$typed" "$typed"
	if \typeset -f _direnv_hook >/dev/null; then __berth_direnv; fi
	if \typeset -f _mise_hook >/dev/null; then _mise_hook; fi
	\return 0
}

__berth_remember() { __berth_typed=$1; }

# The user's hooks are to get the run's command, and not the line that starts it.
__berth_hide_hooks() {
	\emulate -L zsh
	local name
	__berth_show_hooks
	__berth_preexec=($preexec_functions) __berth_addhistory=($zshaddhistory_functions) __berth_hiding=1
	preexec_functions=(__berth_exec) zshaddhistory_functions=(__berth_history)
	for name in preexec zshaddhistory; do
		if ((${+functions[$name]})); then __berth_hidden[$name]=$functions[$name] && \unfunction $name; fi
	done
}

__berth_show_hooks() {
	\emulate -L zsh -o no_aliases
	[[ -n $__berth_hiding ]] || \return 0
	local name
	for name in ${(k)__berth_hidden}; do functions[$name]=$__berth_hidden[$name]; done
	preexec_functions=($__berth_preexec) zshaddhistory_functions=($__berth_addhistory) __berth_hidden=() __berth_hiding=
}

# Guards the shell against a line's exit and set -e. The run's own file restores the options,
# since zsh undoes some changes to them when a function returns.
__berth_setup_run() {
	__berth_their_exit=${functions[exit]-}
	exit() {
		local code=${1-$?}
		if ((ZSH_SUBSHELL)); then \exit $code; fi
		__berth_status=$((code & 255))
		__berth_unwind
	} 2>/dev/null
}

# Sets __berth_trap to the EXIT trap, quoted, from the list that the run's file has just written.
__berth_read_trap() {
	\emulate -L zsh -o no_aliases
	local -a words=(${(z)"$(<$__berth_dir/traps)"})
	\true >|$__berth_dir/traps
	if [[ $words[1] == trap && $words[4] == EXIT ]]; then __berth_trap=$words[3]; else __berth_trap=-; fi
}

__berth_unwind() {
	\trap - INT
	\kill -INT $$
	while \:; do \:; done
}

__berth_undo_run() {
	\emulate -L zsh -o no_aliases
	((${+__berth_their_exit})) || \return 0
	\unfunction exit 2>/dev/null
	if [[ -n $__berth_their_exit ]]; then functions[exit]=$__berth_their_exit; fi
	\unset __berth_their_exit
}

__berth_key() {
	\emulate -L zsh -o no_aliases
	[[ $CONTEXT == start ]] || \return 0
	if [[ -e $__berth_dir/sync ]]; then \. $__berth_dir/sync; fi
	__berth_mark 'key;'
	[[ -e $__berth_run ]] || \return 0
	if [[ -n $BUFFER ]]; then \zle .push-line -N; fi
	BUFFER=$__berth_fixed
	if ((${+functions[.]})); then BUFFER=' \builtin'$BUFFER; fi
	__berth_hide_hooks
	\zle .accept-line
}

__berth_done() {
	local code=$?
	if [[ -n ${__berth_phase-} ]]; then __berth_end $code 2>/dev/null; fi
	__berth_mark "done;$code"
	__berth_follow_back
}

# Runs last before each prompt, and mends whatever the user's hooks and commands took away.
__berth_prompt() {
	\emulate -L zsh
	__berth_show_hooks
	__berth_install
	local keymap
	for keymap in main emacs viins vicmd visual; do \bindkey -M $keymap '^^' __berth_key; done
	__berth_mark before
	[[ -o zle ]] || __berth_mark prompt
} 2>/dev/null

__berth_editing() { if [[ $CONTEXT == start ]]; then __berth_mark prompt; else __berth_mark more; fi; }

__berth_exec() {
	__berth_show_hooks
	__berth_mark exec
}

# The line that starts a run goes to a history of its own, which zsh drops after the hook.
__berth_history() {
	if [[ $1 == *'"$__berth_run"'* ]]; then \fc -p; fi
	\return 0
}

# zsh exits with 1 after a hang-up, which must not pass for the status of a line that exec'd.
__berth_leaving() { if [[ -n ${__berth_phase-} ]]; then \print leaving >|$__berth_dir/$__berth_token; fi; } 2>/dev/null

__berth_install() {
	\emulate -L zsh
	\typeset -ga precmd_functions preexec_functions zshaddhistory_functions zshexit_functions
	precmd_functions=(__berth_done ${precmd_functions:#__berth_*} __berth_prompt)
	preexec_functions=(${preexec_functions:#__berth_*} __berth_exec)
	zshaddhistory_functions=(${zshaddhistory_functions:#__berth_*} __berth_history)
	zshexit_functions=(__berth_leaving ${zshexit_functions:#__berth_*})
	\zle -N __berth_key
	[[ ${widgets[zle-line-init]-} == user:__berth_line_init ]] && \return
	# Whoever took the hook since may call the widget that they replaced, which is berth's.
	if ((${+widgets[zle-line-init]})); then \zle -A zle-line-init __berth_their_line_init; fi
	\zle -N zle-line-init __berth_line_init
}

__berth_line_init() {
	[[ -z ${__berth_within-} ]] || \return 0
	local __berth_within=1
	if ((${+widgets[__berth_their_line_init]})); then \zle __berth_their_line_init -- "$@"; fi
	__berth_editing
}

\typeset -gA __berth_hidden
\typeset -ga __berth_preexec __berth_addhistory
__berth_hiding= __berth_kind=zsh
[[ -o zle ]] || __berth_kind=plain-zsh
\zmodload zsh/zle zsh/zleparameter
__berth_install
\trap '{ if [[ -n ${__berth_phase-} ]]; then \set +e; __berth_unwind; fi; } 2>/dev/null' URG
