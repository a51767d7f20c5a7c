package main

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/bench/everyday"
)

// rawFrames is the length of a raw clip, which a job reads again and again. At 1080p no cache holds it.
const rawFrames = 30

// raw returns the arguments that read an input with no decoding, for so many frames.
func (s suite) raw(in everyday.Input, frames int) []string {
	source := words("-filter_complex", in.Source(s.width, s.height))
	if in == everyday.Logo {
		return words("-i", s.input("logo.png", source, words("-frames:v", "1")))
	}
	clip := s.input(fmt.Sprintf("clip%d.yuv", in), source, words("-frames:v", fmt.Sprint(rawFrames), "-pix_fmt", "yuv420p"))
	return words("-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", s.size(), "-framerate", "30",
		"-stream_loop", fmt.Sprint(max(frames/rawFrames, 1)-1), "-i", clip)
}

// everydayGraphs time the filters, with as little else as a job can have.
func (s suite) everydayGraphs() (jobs []job) {
	frames := max(s.frames/2/rawFrames, 1) * rawFrames // FFmpeg takes minutes over all of them
	for _, g := range everyday.Graphs(s.width, s.height, float64(frames)/30, s.folder) {
		var args []string
		for _, in := range g.Inputs {
			args = append(args, s.raw(in, frames)...)
		}
		jobs = append(jobs, s.both(g.Name, args, words("-filter_complex", g.Text), discard))
	}
	return jobs
}
