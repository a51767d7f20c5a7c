package main

import (
	"fmt"
	"slices"
)

const screenKey = "0x34AA48:0.08:0.05"

var (
	quiet    = []string{"-v", "error", "-nostdin", "-y"}
	software = []string{"-c:v", "libx264", "-preset", "ultrafast"}
)

// suite makes the commands for one size, with their files in one folder.
type suite struct {
	settings
	size string
	path func(name string) string
}

func (s suite) theirs(name string, args ...[]string) command {
	return command{name, slices.Concat([]string{s.ffmpeg}, quiet, slices.Concat(args...))}
}

func (s suite) ours(name string, args ...[]string) command {
	return command{name, slices.Concat([]string{s.gofilter, "--device", s.device}, quiet, slices.Concat(args...))}
}

func words(args ...string) []string { return args }

// jobs returns the commands that make the inputs, and the jobs.
func (s suite) jobs() (inputs []command, jobs []job) {
	subject := fmt.Sprintf("color=0x34AA48:s=%[1]s:r=30[wall];testsrc2=s=%[1]s:r=30,scale=iw/3:ih*2/3[subject];"+
		"[wall][subject]overlay=x=(W-w)/2*(1+sin(t)):y=H-h", s.size)
	inputs = []command{
		s.theirs("foreground", words("-filter_complex", subject, "-frames:v", fmt.Sprint(s.frames), "-preset", "veryfast", s.path("fg.mp4"))),
		s.theirs("background", words("-filter_complex", "mandelbrot=s="+s.size+",format=rgb24", "-frames:v", "1", s.path("bg.png"))),
	}
	if s.device != "cuda" {
		return inputs, s.cpuJobs()
	}
	// The screen changes at every fourth frame, and the job reads it again and again.
	screen := s.theirs("screen", words("-filter_complex", "testsrc2=r=15:s="+s.size+",fps=60", "-frames:v", "16",
		"-pix_fmt", "bgr0", "-f", "rawvideo", s.path("screen.raw")))
	return append(inputs, screen), s.cudaJobs()
}

func (s suite) keying(graph string) []string {
	return words("-i", s.path("fg.mp4"), "-framerate", "30", "-i", s.path("bg.png"), "-filter_complex", graph)
}

func (s suite) cpuJobs() []job {
	to := func(name string) []string { return append(slices.Clone(software), s.path(name)) }
	key := s.keying("[0:v]chromakey=" + screenKey + "[k];[1:v][k]overlay")
	idle := func(filters string) []string {
		return words("-filter_complex", fmt.Sprintf(
			"testsrc2=s=%s:r=30,format=bgr0,trim=end_frame=1,loop=%d:1,setpts=N/30/TB,%s", s.size, s.frames-1, filters))
	}
	return []job{
		{"Keying", []command{
			s.ours("gofilter", key, to("ours.mp4")),
			s.theirs("ffmpeg", key, to("theirs.mp4")),
			s.theirs("ffmpeg, its result with no filter", words("-i", s.path("theirs.mp4")), to("plain.mp4")),
		}},
		{"Unchanged frames", []command{
			s.ours("gofilter", idle("band_hash=drop=1,colorconv=format=nv12"), to("idle.mp4")),
			s.theirs("ffmpeg", idle("format=yuv420p"), to("idle.mp4")),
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
	screen := func(filters string) []string {
		return words("-f", "rawvideo", "-pix_fmt", "bgr0", "-s", s.size, "-framerate", "60", "-stream_loop", "-1",
			"-t", fmt.Sprint(float64(s.frames)/60), "-i", s.path("screen.raw"), "-vf", filters, "-fps_mode", "vfr")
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
