package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/bench/everyday"
)

const (
	screenKey  = "0x34AA48:0.08:0.05"
	unfiltered = "ffmpeg, its result with no filter"
)

// sections leaves out on a GPU what needs more of libav than the GPU bundle has.
func (s suite) sections() (sections []section) {
	jobs := s.cpuJobs
	switch kind, _, _ := strings.Cut(s.device, ":"); kind {
	case "cuda":
		jobs = s.cudaJobs
	case "opencl":
		jobs = s.openCLJobs
	case "vaapi":
		jobs = s.vaapiJobs
	default:
		sections = []section{{"Everyday graphs", s.everydayGraphs(), bySpeed}, {"Whole jobs", s.wholeJobs(), byCost}}
	}
	for _, j := range jobs() {
		sections = append(sections, section{j.name, []job{j}, inDetail})
	}
	return sections
}

func (s suite) keying(graph string) []string {
	foreground := s.input("fg.mp4",
		words("-filter_complex", everyday.GreenScreen.Source(s.width, s.height), "-frames:v", fmt.Sprint(s.frames), "-preset", "veryfast"))
	background := s.input("bg.png", words("-filter_complex", "mandelbrot=s="+s.size()+",format=rgb24", "-frames:v", "1"))
	return words("-i", foreground, "-framerate", "30", "-i", background, "-filter_complex", graph)
}

func (s suite) cpuJobs() []job {
	key := s.keying("[0:v]chromakey=" + screenKey + "[k];[1:v][k]overlay")
	idle := func(filters string) []string {
		return words("-filter_complex", fmt.Sprintf(
			"testsrc2=s=%s:r=30,format=bgr0,trim=end_frame=1,loop=%d:1,setpts=N/30/TB,%s", s.size(), s.frames-1, filters))
	}
	return []job{
		{"Keying", []command{
			s.ours("gofilter", key, s.encodeTo("ours.mp4")),
			s.theirs("ffmpeg", key, s.encodeTo("theirs.mp4")),
			s.theirs(unfiltered, words("-i", s.path("theirs.mp4")), s.encodeTo("plain.mp4")),
		}},
		{"Unchanged frames", []command{
			s.ours("gofilter", idle("band_hash=drop=1,colorconv=format=nv12"), s.encodeTo("idle.mp4")),
			s.theirs("ffmpeg", idle("format=yuv420p"), s.encodeTo("idle.mp4")),
		}},
	}
}

// cudaJobs gives FFmpeg the fastest graphs that it has, with their transfers written by hand. It has no CUDA
// filter that finds repeated frames or converts RGB, but NVENC can do the second.
func (s suite) cudaJobs() []job {
	encoder, upload, download := words("-c:v", "h264_nvenc", "-preset", "p1", "-qp", "23"), ",hwupload_cuda", ""
	if !s.nvenc {
		encoder, upload, download = software, "", ",hwdownload,format=yuv420p"
	}
	out := append(slices.Clone(encoder), s.path("out.mp4"))
	nvdec := words("-init_hw_device", "cuda=gpu", "-filter_hw_device", "gpu", "-hwaccel", "cuda", "-hwaccel_device", "gpu",
		"-hwaccel_output_format", "cuda")
	theirKey := fmt.Sprintf("[0:v]chromakey_cuda=%s[k];[1:v]format=yuv420p,hwupload,loop=%d:1,setpts=N/30/TB[b];[b][k]overlay_cuda%s",
		screenKey, s.frames-1, download)
	// The screen changes at every fourth frame, and the job reads it again and again.
	recorded := s.input("screen.raw",
		words("-filter_complex", "testsrc2=r=15:s="+s.size()+",fps=60", "-frames:v", "16", "-pix_fmt", "bgr0", "-f", "rawvideo"))
	screen := func(filters string) []string {
		return words("-f", "rawvideo", "-pix_fmt", "bgr0", "-s", s.size(), "-framerate", "60", "-stream_loop", "-1",
			"-t", fmt.Sprint(float64(s.frames)/60), "-i", recorded, "-vf", filters, "-fps_mode", "vfr")
	}
	recorders := []command{
		s.ours("gofilter", screen("band_hash=drop=1,colorconv=format=nv12"), out),
		s.theirs("ffmpeg, mpdecimate", screen("format=yuv420p,mpdecimate"+upload), out),
	}
	if s.nvenc {
		recorders = append(recorders, s.theirs("ffmpeg, every frame as RGB to NVENC", screen("hwupload_cuda"), out))
	}
	return []job{
		{"Keying with " + encoder[1], []command{
			s.ours("gofilter, chromakey", s.keying("[0:v]chromakey="+screenKey+"[k];[1:v][k]overlay"), out),
			s.ours("gofilter, greenscreen", s.keying("[0:v]greenscreen[k];[1:v][k]overlay"), out),
			s.theirs("ffmpeg, chromakey_cuda and overlay_cuda", nvdec, s.keying(theirKey), out),
		}},
		{"Screen with " + encoder[1], recorders},
	}
}
