# fish reads this through XDG_DATA_DIRS when another shell's start-up file has exec'd it.
# The user's configuration comes later, so the integration waits for the first prompt.
if status is-interactive; and set -q BERTH_PRIVATE
    function __berth_load --on-event fish_prompt
        builtin functions -e __berth_load
        builtin source $BERTH_PRIVATE/berth.fish
        __berth_prompt
    end
end
