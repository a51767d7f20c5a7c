#!/usr/bin/env bash
# Usage: with-servers.sh COMMAND...
# Runs a command with Temporal's CLI and SeaweedFS on the PATH. Those that are missing come from conda-forge, into build/.
set -euo pipefail
prefix=$(realpath -m "$(dirname "$0")/../build/servers")
PATH=$PATH:$prefix/bin

if ! type temporal weed >/dev/null 2>&1; then
	if ! command -v micromamba >/dev/null; then
		echo "Please put temporal (Temporal's CLI) and weed (SeaweedFS) on the PATH, or micromamba, which then installs them." >&2
		exit 1
	fi
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$prefix" temporalio-cli seaweedfs
fi
exec "$@"
