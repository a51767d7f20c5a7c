#!/usr/bin/env bash
# Usage: each-target.sh FOLDER TARGET...
# Makes the targets two at a time, since each spends much of its time on one core or waiting. It goes on
# past failures, keeps each one's output in the folder, and ends with how each went.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
export logs=$1
mkdir -p "$logs"
rm -f "$logs"/*.log

make_one() {
	local verdict=passed
	echo "make $1 >$logs/$1.log"
	make --no-print-directory "$1" </dev/null >"$logs/$1.log" 2>&1 || { verdict=FAILED && tail -n 40 "$logs/$1.log"; }
	printf '%-6s %5d s  make %s\n' $verdict $SECONDS "$1" | tee -a "$logs/summary.log"
	[ $verdict = passed ]
}
export -f make_one

# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${@:2}" | xargs -P 2 -n 1 bash -c 'make_one "$0"'
status=$?
printf '\n== All parts took %d s\n' $SECONDS
cat "$logs/summary.log"
[ $status = 0 ]
