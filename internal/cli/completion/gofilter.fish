# Completion of gofilter's command line for fish.
function __gofilter_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor | string trim --left --chars '"\'')
    $words[1] completion -- $words[2..] "$current" 2>/dev/null | string trim
end
complete --command gofilter --condition 'count (__gofilter_candidates) >/dev/null' --no-files --arguments '(__gofilter_candidates)'
