#!/bin/sh
# Usage: demo.sh GOFILTER FOLDER
# Generates a green-screen clip and a background with gofilter, and keys the one over the other.
set -eu
gofilter=$1
folder=$2
mkdir -p "$folder"

echo "Generating a clip and a background in $folder"
screen="color=0x30A038:size=1280x720:rate=30:duration=5"
subject="testsrc2=size=480x270:rate=30:duration=5,hue=s=0.6,lutyuv=v='max(val,128)'" # with no green in it
"$gofilter" -v warning -y \
    -filter_complex "${screen}[screen];${subject}[subject];
        [screen][subject]overlay=x=400+300*sin(t*2):y=225+150*cos(t*3)" \
    -f lavfi -i sine=frequency=330:duration=5 -preset veryfast -crf 16 "$folder/talk.mp4"
"$gofilter" -v warning -y -filter_complex "mandelbrot=size=1600x1200" -frames:v 1 "$folder/studio.png"

echo "Keying it:"
(
    set -x
    "$gofilter" -y -i "$folder/talk.mp4" -i "$folder/studio.png" \
        -filter_complex "[0:v]greenscreen[fg];[1:v][fg]overlay=fit=1" "$folder/out.mp4"
)
echo "The result is $(realpath "$folder/out.mp4")"
