# Completion of gofilter's command line for bash.
_gofilter() {
	local line=${COMP_LINE:0:COMP_POINT} words
	# COMP_WORDS is also split at colons and equals signs, which options and graphs contain.
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	mapfile -t COMPREPLY < <("${1/#\~/$HOME}" completion -- "${words[@]:1}" 2>/dev/null)
	if [ ${#COMPREPLY[@]} -gt 0 ]; then
		COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"$2"}"}")
		compopt -o nospace 2>/dev/null
	fi
}
complete -o default -F _gofilter gofilter
