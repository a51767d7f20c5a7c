#!/usr/bin/env bash
# Usage: go-test.sh [./FOLDER...] [-- GO_TEST_FLAG...]
# Tests the packages in those folders, or all, whichever module they are in, going on past failures.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

declare -A packages=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
	module=$(cut -d/ -f1-3 <<<"$1")
	until [ -e "$module/go.mod" ]; do
		module=$(dirname "$module")
	done
	packages[$module]+=" .${1#"$module"}"
	shift
done
if [ ${#packages[@]} = 0 ]; then
	for file in ./go.mod ./cluster/go.mod ./examples/*/go.mod; do
		packages[$(dirname "$file")]=./...
	done
	# The longest comes first, so that no core is left idle while it ends.
	packages[.]="./test/jobs ./..."
fi

status=0
for module in $(printf '%s\n' "${!packages[@]}" | sort); do
	read -ra list <<<"${packages[$module]}"
	# Go's cache of results cannot see the simulated driver or the installed FFmpeg. make lint runs vet.
	go test -C "$module" -count=1 -vet=off -timeout 20m "${@:2}" "${list[@]}" || status=1
done
exit $status
