#!/usr/bin/env bash
# Usage: each-target.sh TARGET...
# Makes each target, going on past failures, and ends with how each went and how long it took.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

summary=()
status=0
for target in "$@"; do
	start=$SECONDS verdict=passed
	make --no-print-directory "$target" || verdict=FAILED status=1
	summary+=("$(printf '%-6s %5d s  make %s' $verdict $((SECONDS - start)) "$target")")
done
printf '%s\n' "${summary[@]}"
exit $status
