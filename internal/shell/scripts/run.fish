if not begin
        __berth_begin; and __berth_prepare
        # A line has a file of its own, because exit ends the file that is being read.
        and begin
            test -s $__berth_dir/line.fish -o $__berth_form = program; or builtin echo 'eval $__berth_line' >$__berth_dir/line.fish
        end
    end
    __berth_end 125
else if test $__berth_form = program
    __berth_start
    @@
    __berth_end $status
else
    __berth_start
    @@
    __berth_end $status
end
