#!/usr/bin/env bash
# Usage: install.sh GROUP...
# Installs the packages of those groups that are missing, or names them where there is no apt.
set -euo pipefail
cd "$(dirname "$0")/.."

header() { echo "#include <$1>" | gcc -E -x c -; }
library() { pkg-config --exists "$1"; }
program() { command -v "$1"; }
certificates() { compgen -G '/etc/ssl/certs/*'; }
unpacked_or_installed() { [ -e "build/nginx/$1" ] || [ -e "/$1" ]; }

# The groups that need a package, its Debian name, and how to tell that it is there.
packages='
build       ca-certificates        certificates
build       gcc                    program gcc
build       libc6-dev              header stdio.h
build       pkg-config             program pkg-config
build       libavcodec-dev         library libavcodec
build       libavdevice-dev        library libavdevice
build       libavfilter-dev        library libavfilter
build       libavformat-dev        library libavformat
build       libavutil-dev          library libavutil
build       libswresample-dev      library libswresample
build       libswscale-dev         library libswscale
test        ffmpeg                 program ffprobe
test        libsimde-dev           header simde/simde-arch.h
x11         xvfb                   program Xvfb
x11         xterm                  program xterm
x11         xdotool                program xdotool
x11         xfonts-base            compgen -G /usr/share/fonts/X11/misc/6x13*
wayland     libpipewire-0.3-dev    library libpipewire-0.3
wayland     pipewire-bin           program pipewire
wayland     wireplumber            program wireplumber
wayland     dbus-daemon            program dbus-daemon
wayland     xwayland               program Xwayland
wayland     weston                 program weston
streaming,clients chromium         program chromium
streaming   srt-tools              program srt-live-transmit
streaming   nginx                  unpacked_or_installed usr/sbin/nginx
streaming   libnginx-mod-rtmp      unpacked_or_installed usr/lib/nginx/modules/ngx_rtmp_module.so
ptx,sim     clang-19               program clang++-19
sim         libffmpeg-nvenc-dev    header ffnvcodec/nvEncodeAPI.h
sim         pocl-opencl-icd        test -e /etc/OpenCL/vendors/pocl.icd
sim         ocl-icd-libopencl1     compgen -G /usr/lib/*/libOpenCL.so.1
sim         opencl-c-headers       header CL/cl_platform.h
sim         libva-dev              library libva
sim         libdrm-dev             library libdrm
oclgrind    oclgrind               program oclgrind
sanitizers  libclang-rt-19-dev     compgen -G /usr/lib/llvm-19/lib/clang/19/lib/linux/libclang_rt.asan-*
peers       libxxhash-dev          header xxhash.h
peers       libyuv-dev             header libyuv/version.h
lint,ptx    clang-format-19        program clang-format-19
lint,arm64  gcc-aarch64-linux-gnu  program aarch64-linux-gnu-gcc
lint,arm64  libc6-dev-arm64-cross  test -e /usr/aarch64-linux-gnu/include/stdio.h
arm64       qemu-user              program qemu-aarch64
lint        groff-base             program groff
lint        shellcheck             program shellcheck
bundle,dist dpkg-dev               program dpkg-source
bundle      libx264-dev            library x264
bundle      nasm                   program nasm
bundle      zlib1g-dev             library zlib
lint,dist   lowdown                program lowdown
vulkan      mesa-vulkan-drivers    compgen -G /usr/share/vulkan/icd.d/lvp_icd*
shells      fish                   program fish
shells      zsh                    program zsh
clients     npm                    program npm
clients     python3-imageio        test -d /usr/lib/python3/dist-packages/imageio
clients     yt-dlp                 test -x /usr/bin/yt-dlp
git         git                    program git
new-machine debootstrap            program /usr/sbin/debootstrap
'

wanted() {
	local group
	for group in "${groups[@]}"; do
		[[ ,$1, == *,$group,* ]] && return
	done
	return 1
}

groups=("$@")
missing=()
while read -r needed_by package probe; do
	if wanted "$needed_by" && ! $probe >/dev/null 2>&1; then
		missing+=("$package")
	fi
done <<<"$packages"
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
if ! type apt-get "${as_root[@]}" >/dev/null 2>&1; then
	echo "Please install these Debian packages, or their equivalents: ${missing[*]}" >&2
	exit 1
fi
echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
# One unreachable source need not stop the install, which fails by itself if a package is lacking.
"${as_root[@]}" apt-get -qq update || true

# Installing nginx would start a web server, so it is only unpacked, under build/.
installed=()
for package in "${missing[@]}"; do
	if [[ $package == *nginx* ]]; then
		mkdir -p build/nginx
		(cd build/nginx && apt-get -qq download "$package" && dpkg-deb -x "$package"_*.deb . && rm "$package"_*.deb)
	else
		installed+=("$package")
	fi
done
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${installed[@]}"
