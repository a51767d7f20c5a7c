#!/usr/bin/env bash
# Usage: fuzz.sh TIME [PATTERN]
# Runs each fuzz target whose name matches for so long, such as 10m, going on past failures.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

summary=()
status=0
while IFS=: read -r file declaration; do
	target=${declaration#func }
	[[ $target =~ ${2:-.} ]] || continue
	echo "== $target in $(dirname "$file")"
	# By default Go spends up to a minute shortening each new input, and tries nothing else meanwhile.
	if report=$(go test -C "$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$1" -fuzzminimizetime 200x </dev/null 2>&1); then
		summary+=("clean  $target: $(grep '^fuzz: elapsed' <<<"$report" | tail -n 1)")
	else
		grep -v '^fuzz: elapsed' <<<"$report"
		summary+=("FAILED $target") status=1
	fi
done < <(grep -rEo --include='*_test.go' --exclude-dir=build '^func Fuzz\w+' . | sort)
if [ ${#summary[@]} = 0 ]; then
	echo "No fuzz target matches ${2:-}" >&2
	exit 2
fi
printf '%s\n' "${summary[@]}"
exit $status
