# berth's integration for POSIX sh, and for bash before 4.4. There are no hooks and no key
# bindings: the prompts carry the marks, and berth types the line that starts a run.
__berth_dir=$BERTH_PRIVATE
\. "$__berth_dir/common.sh"

__berth_cd() { \cd -- "$1"; }

__berth_claim() {
	case $- in *C*) __berth_clobber=-C ;; *) __berth_clobber=+C ;; esac
	\set -C
	\true >"$1"
	\set -- $?
	\set $__berth_clobber
	\return "$1"
}

__berth_hooks() {
	__berth_follow_in || \return 1
	if \[ -n "${__berth_exported_PS1+x}" ]; then \export PS1="$__berth_exported_PS1"; fi
	if \[ -n "${__berth_exported_PS2+x}" ]; then \export PS2="$__berth_exported_PS2"; fi
	if \command -v _direnv_hook >/dev/null; then __berth_direnv; fi
	if \command -v _mise_hook >/dev/null; then _mise_hook; fi
	\return 0
}

__berth_remember() { if \[ -n "${BASH_VERSION-}" ]; then \history -s -- "$1"; fi; }

# exit is a special built-in, which only an alias can shadow.
__berth_setup_run() {
	__berth_options=$-
	if \[ -n "${BASH_VERSION-}" ]; then \jobs -n; fi # or the news of an earlier line's job would be in this one's output
	if __berth_read_trap 2>/dev/null; then
		__berth_old_trap=$__berth_trap
		\trap '{ __berth_exiting $? "${BASH_COMMAND-}"; } 2>/dev/null' EXIT
	fi
	\alias exit='__berth_exit $?'
}

# Nothing keeps a POSIX sh from exiting under set -e. A new one takes its place, with its exports.
__berth_exiting() {
	case ${__berth_phase-}$- in
	started*e*) ;;
	*)
		if \[ "${__berth_old_trap:--}" != - ]; then __berth_return "$1"; \eval "$__berth_old_trap"; fi
		\return 0
		;;
	esac
	\set +e
	# bash 3.2 gives 0 for an expansion that failed. Only an exit that got past the alias means it.
	case $1:${2-} in 0:exit | 0:*exit\ *) ;; 0:?*) \set -- 1 ;; esac
	__berth_end "$1"
	__berth_undo env
	if \[ -n "${ENV+x}" ]; then \export BERTH_ENV="$ENV"; fi
	\export BERTH_PRIVATE="$__berth_dir"
	\[ -n "${__berth_rcfile-}" ] || \export ENV="$__berth_dir/shrc"
	\exec "$0" ${__berth_rcfile:+--rcfile "$__berth_rcfile"} -i </dev/tty >/dev/tty 2>&1
}

# Under set -e, bash 3.2 would exit at the first of these tests that is false.
__berth_exit() {
	\set +e -- "${2-$1}"
	if \[ "$(\exec sh -c 'echo $PPID')" != $$ ]; then \exit "$1"; fi
	case $1 in '' | *[!0-9]*) __berth_abort 2 ;; *) __berth_abort $(($1 & 255)) ;; esac
}

# A function, so that a return in the line comes back here. Spelled out, eval survives errors.
__berth_eval() { \eval "$__berth_line"; }

__berth_undo_run() {
	__berth_untrap
	\[ -n "${__berth_options-}" ] || \return 0
	\unalias exit
	for __berth_flag in e a C f u v x; do
		case $__berth_options in *$__berth_flag*) \set -$__berth_flag ;; *) \set +$__berth_flag ;; esac
	done
	if (\set -o pipefail); then \set +o pipefail; fi
	__berth_options=
}

__berth_cancel() { case ${__berth_phase-} in ?*) \set +e && __berth_abort 130 ;; esac; }

# Comes before bash's prompt, and ends a run that an interrupt has dropped.
__berth_dropped() {
	\set -- $?
	case ${__berth_phase-} in ?*) \set +e && __berth_end 130 ;; esac
	\return "$1"
} 2>/dev/null

__berth_ended() {
	__berth_follow_back
	__berth_prompts
}

# A read-only PS1 can carry no mark. berth then hears only of the prompts that follow its own runs.
__berth_prompts() { __berth_marks || __berth_mark 'prompt;early'; }

__berth_marks() {
	case ${PS1-} in *__berth_nonce*) case ${PS2-} in *__berth_nonce*) \return 0 ;; esac ;; esac
	# One subshell serves both. Its output may hold secrets, and set -x would print it as an argument.
	case $(\export -p) in
	*"export PS1="*"export PS2="* | *" -x PS1="*" -x PS2="*) \set -- exported exported ;;
	*"export PS1="* | *" -x PS1="*) \set -- exported '' ;;
	*"export PS2="* | *" -x PS2="*) \set -- '' exported ;;
	*) \set -- '' '' ;;
	esac
	__berth_marked PS2 '' "${__berth_open}more$__berth_close" "$2"
	__berth_marked PS1 "${__berth_open}done;\$?$__berth_close${__berth_open}before$__berth_close" "${__berth_open}prompt$__berth_close" "$1"
}

# __berth_marked NAME BEFORE AFTER EXPORTED puts marks around a prompt. An exported one is exported only
# for a run, without them. dash cannot take an export back, but the marks name the nonce without holding
# it, so an inherited or printed prompt makes none.
__berth_marked() {
	\eval "__berth_now=\${$1-}"
	case $__berth_now in *__berth_nonce*) \return 0 ;; esac
	if \[ -n "$4" ]; then \eval "__berth_exported_$1=\$__berth_now"; fi
	\unset "$1" 2>/dev/null || \return 1
	\eval "$1=\$2\$__berth_now\$3"
}

__berth_open='${__berth_nonce:+<ESC>]7433;$__berth_nonce;'
__berth_close='<BEL>}'
__berth_kind=sh
if \[ -n "${BASH_VERSION-}" ]; then
	__berth_open='\['$__berth_open __berth_close=$__berth_close'\]'
	\declare HISTIGNORE="${HISTIGNORE:+$HISTIGNORE:}"'*$__berth_run*' 2>/dev/null # it may be read-only
	# The user's hook may set PS1 anew. Read-only, it leaves berth's out.
	\declare PROMPT_COMMAND="__berth_dropped
${PROMPT_COMMAND-}
__berth_marks" 2>/dev/null && \export -n PROMPT_COMMAND
	case :$SHELLOPTS: in *:emacs:*) __berth_kind=readline ;; esac
fi
\trap '{ __berth_cancel; } 2>/dev/null' URG

__berth_ready() { __berth_prompts; }
