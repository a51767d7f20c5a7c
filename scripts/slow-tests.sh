#!/usr/bin/env bash
# Runs the tests of each file that asks whether GOFILTER_LONG is set, with it set.
# client-tests.sh runs test/clients, and make test-cluster the module cluster.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t files < <(grep -rlE --include='*_test.go' --exclude-dir={build,clients,cluster} 'testenv\.(IsLong|Long|LongOnSimulator)\(|\.Seeds\(' .)
if grep -L '^func Test' "${files[@]}" | grep .; then
	echo "Those files have no test. Call testenv.Long or IsLong in the file of the tests that it is for." >&2
	exit 1
fi
mapfile -t folders < <(dirname "${files[@]}" | sort -u)
names=$(sed -nE 's/^func (Test\w+).*/\1/p' "${files[@]}" | paste -sd '|')
GOFILTER_LONG=1 exec scripts/go-test.sh "${folders[@]}" -- -timeout 1h -run "^($names)\$"
