#!/usr/bin/env bash
# Draws the pictures of README.md and docs/filters/greenscreen.md from generated plates.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/gofilter" ./cmd/gofilter
plate() { go run ./internal/bench/plates/rawclip --frames 1 "$@" >"$work/plate.yuv"; }
mkdir -p docs/pictures

# Arguments: a name, filters that prepare the plate, and the filters of each panel.
draw() {
	local name=$1 prepare=$2 graph='' panels='' panel n=0
	for panel in "${@:3}"; do
		graph+="[0:v]setparams=colorspace=bt709:range=tv,$prepare,${panel}[top$n];"
		graph+="color=0x403858:s=640x360,drawgrid=w=40:h=40:c=0x706890:t=2[under$n];"
		graph+="[under$n][top$n]overlay=shortest=1,scale=400:-2[panel$n];"
		panels+="[panel$((n++))]"
	done
	"$work/gofilter" -v warning -y --device cpu -f rawvideo -s 640x360 -i "$work/plate.yuv" \
		-filter_complex "$graph${panels}hstack=$n" -frames:v 1 -q:v 3 "docs/pictures/greenscreen-$name.jpg"
}

plate --seed 2
draw result null null greenscreen
draw view null greenscreen=view={matte,status}
draw color drawbox=0:0:640:24:0x2458D0:fill,drawbox=0:0:90:360:0x2458D0:fill greenscreen=color={blue,lime}
draw clip null greenscreen=view=matte:{black=0.4,white=0.5}
draw edge null greenscreen=view=matte:{shrink=4,feather=6}
draw despill crop=320:180:30:30,scale=640:360 greenscreen=color=lime:despill={0,1}
draw margins drawbox=600:0:40:360:0x504840:fill,drawbox=0:0:640:12:0x202020:fill greenscreen{,=right=40:top=12}
plate --seed 1003 --family shadowed
draw shadows null greenscreen=shadows={0,1}
plate --seed 1000 --family pop-up
draw outside null greenscreen=outside={keep,clear}

# The README's picture uses a plate that the keyer was not tuned on, over a gradient.
go run ./internal/bench/plates/rawclip --seed 1001 --frames 1 |
	"$work/gofilter" -v warning -y --device cpu -f rawvideo -s 640x360 -i - -filter_complex "
		[0:v]setparams=colorspace=bt709:range=tv,split[before][plate];
		color=s=640x360,format=gbrp,geq=r=30+200*Y/H:g=45+95*Y/H:b=115-15*Y/H[sky];
		[plate]greenscreen[keyed];[sky][keyed]overlay=shortest=1[after];
		[before][after]hstack,scale=800:-2" -frames:v 1 -q:v 3 docs/pictures/greenscreen-readme.jpg
