#!/usr/bin/env bash
# Usage: check-demo.sh GOFILTER FILE
# Checks that a result of the demo's job has all its frames and its sound, and no green screen left.
set -euo pipefail

decode() { "$1" -v error -i "$2" "${@:3}" -; }

frames=$(decode "$@" -an -c:v rawvideo -f framecrc | grep -vc '^#')
samples=$(($(decode "$@" -vn -ar 1000 -ac 1 -f u8 | wc -c)))
read -r red green blue < <(decode "$@" -vf crop=2:2:0:0,scale=1:1 -frames:v 1 -pix_fmt rgb24 -f rawvideo | od -An -tu1)
off_screen=$(((red - 0x30) ** 2 + (green - 0xA0) ** 2 + (blue - 0x38) ** 2))

echo "$2: $frames frames, $samples ms of sound, a corner of ($red, $green, $blue)"
if ! ((frames == 150 && samples >= 4950 && samples <= 5050 && off_screen > 40 ** 2)); then
	echo "Expected 150 frames, 5000 ms, and a corner that is not the screen's (48, 160, 56)." >&2
	exit 1
fi
