# berth's integration for fish.
set -g __berth_dir $BERTH_PRIVATE
set -g __berth_run $__berth_dir/run
set -g __berth_home $HOME
set -g __berth_stty (command -s stty)
set -g __berth_half ''
# berth leaves the prompt's rows alone on a resize, for fish to draw again.
set -g fish_handle_reflow 1

function __berth_mark
    builtin printf '\e]7433;%s;%s\a' $__berth_nonce $argv[1] >/dev/tty
end

# Takes away the variables that steered this shell, or one before it, to berth's files.
function __berth_forget_launch
    if test "$ZDOTDIR" = $__berth_dir/zsh
        set -e ZDOTDIR
        set -q BERTH_ZDOTDIR; and set -gx ZDOTDIR $BERTH_ZDOTDIR
    end
    if set -q XDG_DATA_DIRS
        set -gx XDG_DATA_DIRS (string replace -- $__berth_dir: '' "$XDG_DATA_DIRS")
        test "$XDG_DATA_DIRS" = "$BERTH_DATA_DIRS"; and set -e XDG_DATA_DIRS
    end
    if set -q BERTH_AS_NESTED
        set -e TMUX TMUX_PANE STY ZELLIJ ZELLIJ_SESSION_NAME
        test "$TERM" = screen-256color; and set -gx TERM $BERTH_AS_NESTED
        set -gx TERM_PROGRAM berth
    end
    set -e BERTH_PRIVATE BERTH_ZDOTDIR BERTH_DATA_DIRS BERTH_ENV BERTH_LOGIN BERTH_AS_NESTED
end

# __berth_let SCOPE NAME [VALUE] exports a variable, or without a value unsets it, until
# __berth_undo SCOPE. A variable that someone else has changed since keeps their value.
function __berth_let -a __berth_scope __berth_name
    set -l __berth_key __berth_{$__berth_scope}_$__berth_name
    if set -q $__berth_name
        set -g {$__berth_key}_old $$__berth_name
    end
    if set -q argv[3]
        set -gx $__berth_name $argv[3]
    else
        set -eg $__berth_name
    end
    set -g {$__berth_key}_new "$$__berth_name"
    set -gp __berth_{$__berth_scope}_undo $__berth_name
end

function __berth_undo -a __berth_scope
    set -l __berth_names __berth_{$__berth_scope}_undo
    for __berth_name in $$__berth_names
        set -l __berth_old __berth_{$__berth_scope}_{$__berth_name}_old
        set -l __berth_new __berth_{$__berth_scope}_{$__berth_name}_new
        if test "$$__berth_name" = "$$__berth_new"
            set -eg $__berth_name
            set -q $__berth_old; and set -gx $__berth_name $$__berth_old
        end
        set -eg $__berth_old $__berth_new
    end
    set -eg $__berth_names
    test $__berth_scope = env; or return 0
    for __berth_entry in $__berth_paths
        set -l __berth_index (builtin contains -i -- $__berth_entry $PATH); and set -e PATH[$__berth_index]
    end
    set -g __berth_paths
    if test -n "$__berth_conda"; and test "$__berth_conda" = "$CONDA_PREFIX"
        set -gx PATH $__berth_conda/bin $PATH
    end
    set -g __berth_conda
end

# __berth_limit NAME VALUE sets the umask or a soft limit until the run ends.
function __berth_limit -a name value
    if test $name = umask
        set -gp __berth_limits "set -g umask $umask"
        set -g umask $value
    else
        set -gp __berth_limits "builtin ulimit -S -$name "(builtin ulimit -S -$name)
        builtin ulimit -S -$name $value
    end
end

function __berth_path
    set -ga __berth_paths $argv[2]
    set -gx PATH $argv[2] $PATH
end

function __berth_need
    test -e $argv[1]; and return 0
    set -g __berth_problem environment
    return 1
end

# Makes way for the terminal's environment: a venv that someone activated by hand goes first.
function __berth_make_way
    set -q _OLD_VIRTUAL_PATH; and builtin functions -q deactivate; and deactivate
    __berth_undo env
end

# One conda environment replaces another, such as base, whose programs must not stand in for
# missing ones. Its bin comes back if it is still the active one when berth's is undone.
function __berth_leave_conda
    test -n "$CONDA_PREFIX"; or return 0
    set -l index (builtin contains -i -- $CONDA_PREFIX/bin $PATH); or return 0
    set -e PATH[$index]
    set -g __berth_conda $CONDA_PREFIX
end

function __berth_offer_deactivate
    function deactivate
        __berth_undo env
        set -e __berth_was_set_up
        builtin functions -e deactivate
    end
end

# Lists the user's functions that handle an event.
function __berth_handlers -a event
    builtin functions --handlers-type generic | string replace -rf -- "^$event (?!__berth_|__fish_)" ''
end

# __berth_follow DIR lets a cd of the user's own, which last saw DIR, see this directory.
function __berth_follow -a from
    builtin functions -q cd; or return 0
    string match -qr -- '^(embedded:|\Q'$__fish_data_dir'\E/)' (builtin functions --details cd); and return 0
    set -l here $PWD
    builtin cd -- $from 2>/dev/null
    cd $here </dev/null
    builtin cd -- $here
end

# Does what the shell would have done for a person who went to the directory and typed the command.
function __berth_hooks
    set -q __berth_typed; or set -g __berth_typed ''
    if test "$PWD" != $__berth_pwd; or not set -q __berth_followed
        set -g __berth_followed
        __berth_follow $__berth_pwd
    end
    if test "$PWD" != $__berth_pwd
        for __berth_hook in (__berth_handlers fish_prompt)
            __berth_call $__berth_hook >/dev/null; or return 1
        end
        builtin cd -- $__berth_cwd; or return 1
    end
    for __berth_hook in (__berth_handlers fish_preexec)
        __berth_call $__berth_hook $__berth_typed; or return 1
    end
    __berth_call __direnv_export_eval; and __berth_check_envrc; and __berth_call __mise_env_eval
end

# direnv tells of a blocked .envrc only on entering its directory, but every run goes without it.
# It is asked again only when the files that it watches have changed.
function __berth_check_envrc
    set -q DIRENV_WATCHES; and command -q direnv; or return 0
    if test "$DIRENV_WATCHES" != "$__berth_watches"
        set -g __berth_watches $DIRENV_WATCHES
        set -g __berth_blocked (command direnv status 2>/dev/null | string match -r '^Found RC allowed (?:false|1)$')
    end
    test -z "$__berth_blocked"; or __berth_mark blocked
    return 0
end

# In fish an interrupt ends only the function that it finds, and the run would go on without it.
function __berth_call
    builtin functions -q $argv[1]; and $argv
    test $status != 130; and return 0
    set -g __berth_problem interrupted
    return 1
end

# The user's hooks are to get the run's command, and not the line that starts it. fish cannot set a
# handler aside, so each is defined again with a first statement that diverts that line. That also
# puts it after berth's own, so that what it prints is no part of a run that was cut short.
function __berth_divert_hooks
    set -e __berth_typed
    for name in (__berth_handlers fish_preexec) (__berth_handlers fish_postexec) fish_should_add_to_history
        builtin functions -q -- $name; or continue
        set -l text (builtin functions --no-details -- $name)
        string match -q -- '*__berth_diverted*' $text[2]; and continue
        builtin printf '%s\n' $text[1] 'switch "$argv"; case $__berth_fixed; __berth_diverted '(string escape -- $name)'; return; end' $text[2..] |
            builtin source
    end
end

# Before the run there is no command to tell of yet: __berth_hooks does that.
function __berth_diverted -a name
    set -l code $status
    set -q __berth_typed; or return 1
    __berth_return $code
    $name $__berth_typed
end

function __berth_return
    return $argv[1]
end

# Finds a program, so that a missing one is reported without naming berth's file.
function __berth_find
    if string match -q -- '*/*' $argv[1]
        test -x $argv[1]; and not test -d $argv[1]; and return 0
        test -e $argv[1]; and set -f found
    else
        test -n $argv[1]; and command -q -- $argv[1]; and return 0
        builtin path is -f -- $PATH/$argv[1] 2>/dev/null; and set -f found
    end
    if set -qf found
        builtin printf '%s: not an executable file\n' $argv[2] >&2
        return 126
    end
    builtin printf '%s: command not found\n' $argv[2] >&2
    return 127
end

# fish 3 can only add to its history through the file, and reads that at most once a second:
# berth presses its key again a second later.
function __berth_remember
    set -g __berth_typed $argv[1]
    if builtin functions -q fish_should_add_to_history
        fish_should_add_to_history $argv[1]; or return 0
    end
    if string match -qv '3.*' $version
        builtin history append -- $argv[1]
        return
    end
    set -l session fish
    set -q fish_history; and set session $fish_history
    test -n "$session" -a -z "$fish_private_mode"; or return 0
    test $session = default; and set session fish
    builtin printf '- cmd: %s\n  when: %s\n' $argv[2] $argv[3] >>$__fish_user_data_dir/{$session}_history
    set -g __berth_unmerged 1
end

# Takes the run, unless berth has withdrawn it, and enters its directory.
function __berth_begin
    not test -e $__berth_dir/$__berth_token; and builtin true >?$__berth_dir/$__berth_token; or return 1
    set -g __berth_pwd $PWD
    set -g __berth_control interactive
    status is-full-job-control; and set __berth_control full
    set -g __berth_problem error
    set -g __berth_phase begun
    __berth_mark "begin;$__berth_token"
    status job-control full
    if test -n "$__berth_stty"; and test -n "$__berth_touched" -o -z "$__berth_tty"
        set -g __berth_tty ($__berth_stty -g </dev/tty 2>/dev/null)
    end
    builtin cd -- $__berth_cwd 2>/dev/null; and return 0
    set -g __berth_problem directory
    return 1
end

function __berth_start
    # fish's notes on jobs are not the command's output.
    if builtin functions -q fish_job_summary; and not builtin functions -q __berth_job_summary
        builtin functions -c fish_job_summary __berth_job_summary
        function fish_job_summary
            set -q __berth_phase; or __berth_job_summary $argv
        end
    end
    set -g __berth_jobs
    builtin jobs -q; and set __berth_jobs (builtin jobs -g)
    set -g __berth_phase started
    __berth_mark "start;$__berth_token"
end

# fish gives no status for a job that was stopped, so the run would pass for a success.
function __berth_suspended
    for group in (builtin jobs -g)
        builtin contains -- $group $__berth_jobs; and continue
        set -l job (builtin jobs $group 2>/dev/null | string collect)
        string match -q -- '*'\t(_ stopped)\t'*' "$job"; and not string match -q -- '*&' "$job"; and return 0
    end
    return 1
end

# Ctrl-C just after a command can cost the prompt's mark in two ways, and fish, unlike other shells,
# starts no new prompt after it. fish skips its hooks, unless the signal has a handler; and the tty
# drops output that is on its way, so after a run the handler stays to send the mark once more.
function __berth_shield
    set -q __berth_shielded; and return
    function __berth_interrupted --on-signal INT
        if set -q __berth_prompted
            __berth_mark prompt
            __berth_unshield
        end
    end
    set -g __berth_shielded $argv
end

# With a handler, Ctrl-C would not stop a loop of builtins.
function __berth_unshield
    builtin functions -e __berth_interrupted
    set -e __berth_shielded __berth_prompted
end

# On a full disk fish would complain in the run's output, whatever is redirected.
function __berth_record
    test -e $__berth_dir/full; or builtin echo $argv >>$__berth_dir/$__berth_token
end

# Reports the run's status and puts the shell back as it was. The status is on disk before it is
# on the terminal, so that a server that loses the mark can still learn it.
function __berth_end -a code
    __berth_shield run
    switch "$__berth_phase"
        case started
            builtin jobs -q; and __berth_suspended; and set code 148
            __berth_record $code
            __berth_mark "end;$__berth_token;$code"
        case begun
            test $code = 125; or set __berth_problem interrupted
            __berth_record $__berth_problem
            __berth_mark "fail;$__berth_problem"
        case '*'
            return $code
    end
    set -e __berth_phase __berth_line
    set -e fish_trace
    __berth_undo run
    for step in $__berth_limits
        eval $step
    end
    set -e __berth_limits
    set -l left $PWD
    test $left != $__berth_pwd; and builtin cd -- $__berth_pwd 2>/dev/null; and __berth_follow $left
    status job-control $__berth_control
    # This comes last, since a program that dies of an interrupt ends the function all the same.
    test -n "$__berth_tty"; and $__berth_stty $__berth_tty </dev/tty
    return $code
end

function __berth_key
    __berth_unshield
    test -e $__berth_dir/sync; and builtin source $__berth_dir/sync
    if test -e $__berth_run
        set -l typed (builtin commandline | string collect)
        if test -n "$typed"
            set -g __berth_point (builtin math (string length -- "$__berth_half") + (builtin commandline -C))
            set -g __berth_half $__berth_half$typed
        end
        __berth_divert_hooks
        builtin commandline -r -- $__berth_fixed
        builtin commandline -f execute
    else
        if set -q __berth_unmerged
            builtin history merge
            set -e __berth_unmerged
        end
        if test -n "$__berth_half"
            set -l typed (builtin commandline | string collect)
            test -n "$typed"; and set __berth_point (builtin math (string length -- $__berth_half) + (builtin commandline -C))
            builtin commandline -r -- "$__berth_half$typed"
            builtin commandline -C $__berth_point
            set -g __berth_half ''
        end
    end
    if test -n "$__berth_half"
        __berth_mark 'key;1'
    else
        __berth_mark 'key;'
    end
end

function __berth_exec --on-event fish_preexec
    __berth_unshield
    __berth_mark exec
end

# A run that gets here was cut short: by exit, or by an interrupt, for which fish may give 0.
function __berth_done --on-event fish_postexec
    set -l code $status
    if set -q __berth_phase
        # fish has taken the tty back, and has itself mended the modes that matter.
        set -l tty $__berth_tty
        set -g __berth_tty
        __berth_end $code
        set -g __berth_tty $tty
    end
    __berth_shield command
    if set -q __berth_token
        set -e __berth_token
        builtin history merge
    end
    __berth_mark "done;$code"
end

# fish exits with 0 after a hang-up, which must not pass for the status of a line that exec'd.
function __berth_leaving --on-event fish_exit
    set -q __berth_phase; and __berth_record leaving
end

function __berth_cancel --on-signal URG
    set -q __berth_phase; and command kill -s INT $fish_pid
end

function __berth_prompt --on-event fish_prompt
    for mode in default insert visual replace
        builtin bind -M $mode \x1e __berth_key
    end
    __berth_mark before
    __berth_mark prompt
    if test "$__berth_shielded" = run
        set -g __berth_prompted
    else
        __berth_unshield
    end
end

__berth_forget_launch
builtin source $__berth_dir/hello.fish
