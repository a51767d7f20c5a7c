#compdef gofilter
# Completion of gofilter's command line for zsh.
_gofilter() {
	local -a found
	found=(${(f)"$(${~words[1]} completion -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
	if (($#found)); then
		compadd -Q -S '' -a found
	else
		_files
	fi
}
if [[ $funcstack[1] == _gofilter ]]; then
	_gofilter "$@"
else
	compdef _gofilter gofilter
fi
