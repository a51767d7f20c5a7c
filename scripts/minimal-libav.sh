#!/usr/bin/env bash
# Usage: minimal-libav.sh PREFIX
# Builds the few parts of FFmpeg that the GPU bundle uses, from the source package of the installed
# libav, so that programs linked against the installed one run on it unchanged.
set -euo pipefail
prefix=$(realpath -m "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# apt gets private lists, so that the machine's own sources need no deb-src lines and stay untouched.
fetch_source() {
	local version apt
	version=$(dpkg-query -W -f '${source:Version}' libavcodec-dev)
	mkdir -p lists/partial cache
	apt-cache madison libavcodec-dev |
		awk '{ split($6, place, "/"); print "deb-src", $5, place[1], place[2] }' | sort -u >sources.list
	apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
	"${apt[@]}" update
	"${apt[@]}" source "ffmpeg=$version"
}

filters=abuffer,abuffersink,aformat,anull,anullsrc,apad,aresample,asetnsamples,asetpts,atrim,sine
filters+=,buffer,buffersink,color,crop,drawbox,format,fps,hflip,loop,null,nullsink,pad,rotate,scale
filters+=,setparams,setpts,setsar,settb,smptehdbars,split,testsrc,testsrc2,transpose,trim,vflip
filters+=,bwdif,setfield,yadif
filters+=,alphaextract,blend,colorchannelmixer,lut,premultiply,shuffleplanes,unpremultiply
filters+=,colorbalance,colorkey,curves,fade,hue,lut3d,negate,vignette
filters+=,chromakey,despill,eq,geq,gradients,mandelbrot,mpdecimate,noise,overlay
filters+=,chromakey_cuda,hwdownload,hwupload,hwupload_cuda,overlay_cuda,scale_cuda,scale_vaapi

fetch_source
cd ffmpeg-*/
./configure --prefix="$prefix" --enable-shared --disable-static --disable-doc --disable-debug \
	--disable-autodetect --disable-everything --disable-network --disable-postproc \
	--enable-gpl --enable-libx264 --enable-zlib \
	--enable-ffnvcodec --enable-nvenc --enable-nvdec --enable-cuda-llvm --nvcc=clang-19 --enable-vaapi \
	--enable-decoder=aac,h264,hevc,mjpeg,pcm_s16le,png,rawvideo,vp9,wrapped_avframe \
	--enable-encoder=aac,h264_nvenc,h264_vaapi,hevc_nvenc,hevc_vaapi,libx264,mjpeg,pcm_s16le,png,rawvideo,wrapped_avframe \
	--enable-hwaccel=h264_nvdec,h264_vaapi,hevc_nvdec,hevc_vaapi,vp9_nvdec \
	--enable-parser=aac,h264,hevc,mjpeg,png,vp9 \
	--enable-bsf=aac_adtstoasc,extract_extradata,h264_metadata,hevc_metadata \
	--enable-demuxer=h264,image2,image_jpeg_pipe,image_png_pipe,ivf,matroska,mov,nut,rawvideo \
	--enable-muxer=framemd5,h264,image2,matroska,mov,mp4,null,nut,rawvideo \
	--enable-protocol=file,pipe --enable-indev=lavfi --enable-filter="$filters"
make -j"$(nproc)"
rm -rf "$prefix"
make install-libs install-progs
