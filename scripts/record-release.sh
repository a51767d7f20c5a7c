#!/usr/bin/env bash
# Usage: record-release.sh COMMIT
# Copies the listings of a released commit to api/released, with which the tests compare later ones.
set -euo pipefail
cd "$(dirname "$0")/.."
commit=$(git rev-parse --verify "${1:?name the commit or the tag of the release}^{commit}")
listings=$(git ls-tree "$commit:api" | grep '\.txt$')

rm -rf api/released
mkdir api/released
echo "$commit" >api/released/SOURCE
while read -r _ _ blob name; do
	git cat-file blob "$blob" >"api/released/$name"
	echo "$blob $name" >>api/released/SOURCE
done <<<"$listings"
