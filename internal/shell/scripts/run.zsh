# Options and traps are restored here, outside any function, where the changes last.
if ! { __berth_begin && __berth_prepare; }; then
	__berth_end 125 2>/dev/null
else
	__berth_status= __berth_zsh_trap=
	\typeset -gA __berth_options
	__berth_options=("${(@kv)options[@]}")
	\setopt no_notify no_print_exit_value
	{
		if [[ $__berth_form == program ]]; then
			__berth_start
			@@
		else
			__berth_setup_run
			if [[ $__berth_line == *trap* ]]; then \trap >|"$__berth_dir/traps" && __berth_read_trap && __berth_zsh_trap=$__berth_trap; fi
			() {
				\setopt local_options no_local_traps no_aliases
				\trap '{ __berth_code=$?; if [[ -o err_exit ]] && ((!ZSH_SUBSHELL)); then \set +e; exit $__berth_code; fi; } 2>/dev/null' ZERR
			}
			__berth_start
			{ \eval -- "$__berth_line"@@; } <&0 >&1 2>&2
		fi
	} always {
		{
			__berth_code=$?
			\setopt no_err_exit no_err_return no_xtrace no_verbose no_ksh_arrays no_all_export
			if ((TRY_BLOCK_INTERRUPT > 0)); then __berth_code=${__berth_status:-$((__berth_code == 131 ? 131 : 130))}; fi
			if [[ $__berth_form == line ]]; then \trap - INT ZERR; __berth_install; fi
			TRY_BLOCK_INTERRUPT=0 TRY_BLOCK_ERROR=0
			if [[ -n $__berth_zsh_trap ]] && \trap >|"$__berth_dir/traps" && __berth_read_trap && [[ $__berth_trap != "$__berth_zsh_trap" ]]; then
				\trap -- "${(Q)__berth_zsh_trap}" EXIT
				__berth_trap=${(Q)__berth_trap}
				__berth_status=
				{
					if [[ $__berth_trap != - ]]; then __berth_return $__berth_code; \eval -- "$__berth_trap" 2>&1; fi
				} always {
					__berth_code=${__berth_status:-$__berth_code} TRY_BLOCK_INTERRUPT=0 TRY_BLOCK_ERROR=0
				}
			fi
			__berth_end $__berth_code
			__berth_now=("${(@kv)options[@]}")
			for __berth_name __berth_value in "${__berth_now[@]}"; do
				[[ $__berth_value == ${__berth_options[$__berth_name]} ]] || options[$__berth_name]=${__berth_options[$__berth_name]}
			done
		} 2>/dev/null
	}
	\return $__berth_code
fi
