#!/usr/bin/env bash
# Usage: with-idle-time.sh PROGRAM COMMAND...
# Runs the command, and the program in the time that it leaves the cores idle. The program's output comes last.
set -uo pipefail
log=$(mktemp)
trap 'rm "$log"' EXIT
# Job control gives the program a process group, so that an interrupt can be passed on to all of it.
set -m
nice -n 19 "$1" </dev/null >"$log" 2>&1 &
idle=$!
set +m
trap 'kill -- "-$idle"; exit 1' INT TERM HUP

status=0
"${@:2}" || status=1
wait $idle || status=1
cat "$log"
exit $status
