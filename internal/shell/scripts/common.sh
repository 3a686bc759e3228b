# What bash, zsh and POSIX sh share. Each of them defines __berth_cd, __berth_claim and __berth_hooks,
# and __berth_setup_run and __berth_undo_run for what is its own.
# A backslash before a command keeps the user's aliases and functions from it: see spellOut.
# Shells outlive an upgrade, so a run's file may rely only on what every release has defined.

__berth_mark() { \printf '\033]7433;%s;%s\007' "$__berth_nonce" "$1" >/dev/tty; }

# direnv tells of a blocked .envrc only on entering its directory, but every run goes without it.
# It is asked again only when the files that it watches have changed.
__berth_direnv() {
	_direnv_hook
	\[ -n "${DIRENV_WATCHES-}" ] || \return 0
	if \[ "$DIRENV_WATCHES" != "${__berth_watches-}" ]; then
		__berth_watches=$DIRENV_WATCHES __berth_blocked=
		case $(\command direnv status 2>/dev/null) in
		*'Found RC allowed false'* | *'Found RC allowed 1'*) __berth_blocked=1 ;;
		esac
	fi
	if \[ -n "$__berth_blocked" ]; then __berth_mark blocked; fi
}

# Takes away the variables that steered this shell, or one before it, to berth's files.
__berth_forget_launch() {
	if \[ "${ZDOTDIR-}" = "$__berth_dir/zsh" ]; then
		if \[ -n "${BERTH_ZDOTDIR+x}" ]; then ZDOTDIR=$BERTH_ZDOTDIR; else \unset ZDOTDIR; fi
	fi
	XDG_DATA_DIRS=${XDG_DATA_DIRS-}
	__berth_without "$XDG_DATA_DIRS" "$__berth_dir"
	XDG_DATA_DIRS=$__berth_list
	if \[ -z "$XDG_DATA_DIRS" ] || \[ "$XDG_DATA_DIRS" = "${BERTH_DATA_DIRS-}" ]; then \unset XDG_DATA_DIRS; fi
	if \[ -n "${BERTH_AS_NESTED-}" ]; then
		\unset TMUX TMUX_PANE STY ZELLIJ ZELLIJ_SESSION_NAME
		if \[ "${TERM-}" = screen-256color ]; then TERM=$BERTH_AS_NESTED; fi
		TERM_PROGRAM=berth
	fi
	\unset BERTH_PRIVATE BERTH_ZDOTDIR BERTH_DATA_DIRS BERTH_ENV BERTH_LOGIN BERTH_AS_NESTED
}

# __berth_without LIST ENTRY sets __berth_list to a colon-separated list less the first ENTRY.
__berth_without() {
	__berth_list=:$1:
	case $__berth_list in *":$2:"*) __berth_list=${__berth_list%%":$2:"*}:${__berth_list#*":$2:"} ;; esac
	__berth_list=${__berth_list#:}
	__berth_list=${__berth_list%:}
}

# __berth_let SCOPE NAME [VALUE] exports a variable, or without a value unsets it, until
# __berth_undo SCOPE. A variable that someone else has changed since keeps their value.
__berth_let() {
	if \[ -n "${ZSH_VERSION-}" ] && __berth_is_array "$2"; then
		\[ $# -eq 3 ] || \return 0
		\eval "__berth_$1_new_$2=\$3 __berth_$1_shadows=\"\${__berth_$1_shadows-} $2\""
		\eval "__berth_$1_undo=\"\\unset __berth_$1_new_$2 __berth_$1_shadows; \${__berth_$1_undo-}\""
		\return 0
	fi
	\eval "__berth_$1_old_$2=\${$2+x}\${$2-} __berth_$1_new_$2=\${3+x}\${3-}"
	\eval "__berth_$1_undo=\"__berth_unlet $1 $2; \${__berth_$1_undo-}\""
	if \[ $# -eq 3 ]; then \export "$2=$3"; else \unset "$2"; fi
}

# zsh cannot export the name of an array, such as Debian's key or oh-my-zsh's plugins. __berth_let
# leaves those to __berth_shadow, which gives the array up in the subshell that becomes a program.
__berth_is_array() { \eval 'case ${(tP)1} in array* | association*) ;; *) \false ;; esac'; }

__berth_shadow() {
	for __berth_scope in env run; do
		\eval "\set -- \${__berth_${__berth_scope}_shadows-}"
		for __berth_name; do
			\eval "\unset $__berth_name; \export $__berth_name=\"\$__berth_${__berth_scope}_new_$__berth_name\""
		done
	done
}

__berth_unlet() {
	\eval "__berth_now=\${$2+x}\${$2-} __berth_new=\${__berth_$1_new_$2-} __berth_old=\${__berth_$1_old_$2-}"
	\unset "__berth_$1_new_$2" "__berth_$1_old_$2"
	\[ "$__berth_now" = "$__berth_new" ] || \return 0
	if \[ -n "$__berth_old" ]; then \export "$2=${__berth_old#x}"; else \unset "$2"; fi
}

__berth_undo() {
	\eval "__berth_steps=\${__berth_$1_undo-}; __berth_$1_undo="
	\eval "$__berth_steps"
}

# __berth_limit NAME VALUE sets the umask or a soft limit for this run. Sizes are in KiB, but only
# bash in its own mode counts a core file so.
__berth_limit() {
	case $1:$2:${BASH_VERSION:+bash}:${SHELLOPTS-}: in
	c:unlimited:*) ;;
	c:*:posix:* | c:"$2"::*) \set -- c $(($2 * 2)) ;;
	esac
	if \[ "$1" = umask ]; then
		__berth_run_undo="\\umask $(\umask); ${__berth_run_undo-}"
		\umask "$2"
	else
		__berth_run_undo="\\ulimit -S -$1 $(\ulimit -S "-$1"); ${__berth_run_undo-}"
		\ulimit -S "-$1" "$2"
	fi
}

# __berth_path N DIR puts DIR first on PATH, as the environment's entry number N.
__berth_path() {
	\eval "__berth_path_$1=\$2"
	__berth_env_undo="__berth_unpath \"\$__berth_path_$1\"; ${__berth_env_undo-}"
	\export "PATH=$2${PATH:+:$PATH}"
}

__berth_unpath() {
	__berth_without "${PATH-}" "$1"
	PATH=$__berth_list
}

__berth_need() {
	\[ -e "$1" ] && \return 0
	__berth_problem=environment
	\return 1
}

# Makes way for the terminal's environment: a venv that someone activated by hand goes first.
__berth_make_way() {
	if \[ -n "${_OLD_VIRTUAL_PATH-}" ]; then 'deactivate' 2>/dev/null; fi
	__berth_undo env
}

# One conda environment replaces another, such as base, whose programs must not stand in for
# missing ones. Its bin comes back if it is still the active one when berth's is undone.
__berth_leave_conda() {
	\[ -n "${CONDA_PREFIX-}" ] || \return 0
	case :${PATH-}: in *":$CONDA_PREFIX/bin:"*) ;; *) \return 0 ;; esac
	__berth_conda=$CONDA_PREFIX
	__berth_unpath "$__berth_conda/bin"
	__berth_env_undo="__berth_resume_conda; ${__berth_env_undo-}"
}

__berth_resume_conda() {
	if \[ "${CONDA_PREFIX-}" = "$__berth_conda" ]; then PATH=$__berth_conda/bin${PATH:+:$PATH}; fi
}

__berth_offer_deactivate() {
	\unalias deactivate 2>/dev/null
	\eval 'deactivate() { __berth_undo env; __berth_was_set_up=; \unset -f deactivate; }'
}

# Finds a program as exec will, so that a missing one is reported without naming berth's file.
__berth_find() {
	__berth_found=
	case $1 in
	*/*) if \[ -e "$1" ]; then __berth_found=$1; fi ;;
	?*)
		__berth_list=${PATH-}:
		while \[ -n "$__berth_list" ]; do
			__berth_entry=${__berth_list%%:*}
			__berth_list=${__berth_list#*:}
			if \[ -f "${__berth_entry:-.}/$1" ]; then
				__berth_found=${__berth_entry:-.}/$1
				if \[ -x "$__berth_found" ]; then \break; fi
			fi
		done
		;;
	esac
	if \[ -z "$__berth_found" ]; then
		\printf '%s: command not found\n' "$2" >&2
		\return 127
	elif \[ -d "$__berth_found" ] || ! \[ -x "$__berth_found" ]; then
		\printf '%s: not an executable file\n' "$2" >&2
		\return 126
	fi
}

# Takes the run, unless berth has withdrawn it, and enters its directory.
__berth_begin() {
	__berth_claim "$__berth_dir/$__berth_token" 2>/dev/null || \return 1
	__berth_pwd=$PWD __berth_oldpwd=${OLDPWD-} __berth_problem=error __berth_phase=begun
	__berth_mark "begin;$__berth_token"
	if \[ -n "$__berth_touched" ] || \[ -z "${__berth_tty-}" ]; then
		__berth_tty=$("$__berth_stty" -g 2>/dev/null)
	fi
	__berth_cd "$__berth_cwd" 2>/dev/null && \return 0
	__berth_problem=directory
	\return 1
}

# __berth_follow DIR lets the tools that follow the directory, and last saw DIR, see this one. They
# hang on the cd that a person types, or on zsh's chpwd, and __berth_cd goes past both.
__berth_follow() {
	\set -- "$1" "$PWD" "${OLDPWD-}"
	__berth_cd "$1" 2>/dev/null
	\eval 'cd "$2"' </dev/null
	__berth_cd "$2" || \return
	OLDPWD=$3
}

# A shell that starts in a directory has not entered it, so its first run does.
__berth_follow_in() {
	\[ "$PWD" != "$__berth_pwd" ] || \[ -z "${__berth_followed-}" ] || \return 0
	__berth_followed=1 __berth_problem=directory
	__berth_follow "$__berth_pwd" && __berth_problem=error
}

__berth_follow_back() {
	\set -- "${__berth_left-$PWD}"
	\unset __berth_left
	\[ "$1" = "$PWD" ] || __berth_follow "$1" || \:
}

__berth_start() {
	__berth_phase=started
	__berth_mark "start;$__berth_token"
}

# A line's own EXIT trap belongs to the end of the line. Left alone it would spring much later, and
# in another directory. zsh hides the trap from functions, so its run's file sees to this.
__berth_watch_trap() {
	case $__berth_line in *trap*) __berth_read_trap && __berth_old_trap=$__berth_trap ;; esac
}

# EXIT is first in the list. The lines after it only set the other traps again.
__berth_read_trap() {
	\trap >|"$__berth_dir/traps" || \return
	__berth_list=
	while IFS= \read -r __berth_entry; do
		case ${__berth_list:+later}$__berth_entry in 'latertrap -- '*) __berth_entry='\trap '${__berth_entry#trap} ;; esac
		__berth_list="$__berth_list$__berth_entry
"
	done <"$__berth_dir/traps"
	\true >|"$__berth_dir/traps"
	\eval "\\set -- $__berth_list"
	if \[ "${4-}" = EXIT ]; then __berth_trap=$3; else __berth_trap=-; fi
}

__berth_spring_trap() {
	\[ -n "${__berth_old_trap+x}" ] || \return 0
	\set +e -- "$1" "$__berth_old_trap"
	\unset __berth_old_trap
	__berth_read_trap || __berth_trap=-
	\[ "$__berth_trap" != "$2" ] || \return 0
	\trap -- "$2" EXIT
	case $__berth_trap in - | *__berth_exiting*) \return 0 ;; esac
	__berth_return "$1"
	\eval "$__berth_trap" >/dev/tty 2>&1
}

# For a shell that has no hook before its prompt to define anew.
__berth_ended() { \:; }

__berth_return() { \return "$1"; }

# Reports the run's status and puts the shell back as it was. The status is on disk before it is
# on the terminal, so that a server that loses the mark can still learn it. It is appended, since
# ext4 writes a file that was truncated out to the disk as it is closed.
__berth_end() {
	case ${__berth_phase-} in
	started)
		__berth_spring_trap "$1"
		\printf '%s\n' "$1" >>"$__berth_dir/$__berth_token"
		__berth_mark "end;$__berth_token;$1"
		;;
	begun)
		if \[ "$1" = 130 ]; then __berth_problem=interrupted; fi
		\printf '%s\n' "$__berth_problem" >>"$__berth_dir/$__berth_token"
		__berth_mark "fail;$__berth_problem"
		;;
	*) \return "$1" ;;
	esac
	\unset __berth_phase
	__berth_undo_run
	\unset __berth_line
	__berth_undo run
	if \[ "$PWD" != "$__berth_pwd" ]; then __berth_left=$PWD && __berth_cd "$__berth_pwd"; fi
	if \[ -n "$__berth_oldpwd" ]; then OLDPWD=$__berth_oldpwd; fi
	if \[ -n "$__berth_tty" ]; then "$__berth_stty" "$__berth_tty" </dev/tty; fi
	__berth_ended
	\return "$1"
}

# Ends the run, not the shell.
__berth_abort() {
	__berth_end "$1" 2>/dev/null
	__berth_unwind
}

# The interrupt drops whatever was executing.
__berth_unwind() {
	__berth_mark unwind
	\trap - INT
	\kill -s INT $$
	\: # bash acts on it only at a command, and would otherwise go back into a read
}

__berth_untrap() { \trap - INT; }

# A bash before 5 that is told `trap - INT` in a file or a trap dies of the next interrupt, until its
# next prompt. There a builtin's complaint of too many arguments drops what was executing.
case ${BASH_VERSION-} in [234].*)
	__berth_unwind() { \shift 0 0 2>/dev/null; }
	__berth_untrap() { \[ -z "$(\trap -p INT)" ] || \trap '{ __berth_cancel; } 2>/dev/null' INT; }
	;;
esac

if __berth_find stty stty 2>/dev/null; then __berth_stty=$__berth_found; else __berth_stty=stty; fi
__berth_run=$__berth_dir/run
__berth_home=${HOME:-/.}
__berth_forget_launch
