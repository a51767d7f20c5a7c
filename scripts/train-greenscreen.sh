#!/usr/bin/env bash
# Trains greenscreen's networks and records the kernels' new bytes. It needs Debian 12's apt sources, ffmpeg, and a
# Python with NumPy and PyTorch 2.9 or later, which PYTHON may name. It keeps 16 GB in build/keytrain between runs.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/build/keytrain
mkdir -p "$work"/{packages,photos,plates}

# Collages take surfaces from MATE's and KDE's wallpapers, whose packages credit the photographers.
(cd "$work/packages" && apt-get download mate-backgrounds plasma-workspace-wallpapers && for package in *.deb; do dpkg -x "$package" .; done)
shared=$work/packages/usr/share
cp "$shared"/backgrounds/mate/nature/*.jpg "$shared/backgrounds/mate/abstract/Elephants.jpg" "$work/photos"
for name in Autumn BytheWater ColdRipple ColorfulCups EveningGlow FallenLeaf Kite OneStandsOut Path; do
	cp "$shared/wallpapers/$name/contents/images/2560x1600.jpg" "$work/photos/$name.jpg"
done

# The order of the photos decides which plate gets which.
export LC_ALL=C
rm -rf "$work/lessons"
go run ./internal/bench/keytrain --cache "$work/plates" --output "$work/lessons" "$work"/photos/*
"${PYTHON:-python3}" -B internal/bench/keytrain/train.py "$work/lessons" internal/screen/weights.json
go test ./internal/kernel/harness -update
