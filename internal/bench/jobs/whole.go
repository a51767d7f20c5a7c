package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/bench/everyday"
)

const (
	clipCount    = 200
	segmentCount = 60
	// The concat demuxer reads the short clip through a list.
	shortName, clipListName = "short.mp4", "clips.txt"
)

// clip returns an H.264 file of a moving pattern, and a tone in AAC.
func (s suite) clip(name, size string, seconds float64) string {
	return s.input(name, words("-filter_complex", "testsrc2=r=30:s="+size+";sine=r=48000", "-ac", "2",
		"-t", fmt.Sprint(seconds), "-preset", "veryfast"))
}

// wholeJobs have no filter that is faster than FFmpeg's, except for the ladder's scale. They show what the pipeline costs.
func (s suite) wholeJobs() []job {
	out := s.encodeTo("out.mp4")
	film := words("-i", s.clip("film.mp4", s.size(), float64(s.frames)/30))
	minutes := words("-i", s.clip("minutes.mp4", "320x180", 2*segmentCount))
	short := s.clip(shortName, "320x180", 0.5)
	hours := s.input("hours.mp4", words("-filter_complex", "testsrc2=r=1:s=160x90", "-t", "10:00:00"), software)
	list := s.path(clipListName)
	s.needs[list] = s.needs[short]
	return []job{
		s.both("raw frames, no filter", s.raw(everyday.Film, 4*s.frames), discard),
		s.both("transcode with sound", film, out),
		s.both("stream copy", words("-stream_loop", "9"), minutes, words("-c", "copy", s.path("out.mp4"))),
		s.both("ladder of three", film, words("-filter_complex", "[0:v]split=3[a][x][y];[x]scale=iw*2/3:-2[b];[y]scale=iw/3:-2[c]"),
			words("-map", "[a]"), out, words("-map", "[b]"), s.encodeTo("b.mp4"), words("-map", "[c]"), s.encodeTo("c.mp4")),
		s.both("libavfilter's hqdn3d", film, words("-an", "-vf", "hqdn3d"), discard),
		s.both("libavfilter's, small frames", minutes, words("-vf", "lutyuv=y=val*0.9,drawgrid=w=32:h=32,fps=25", "-af", "highpass,volume=0.8"), discard),
		s.both("ten hours at 1 fps", words("-i", hours), out),
		s.both("200 clips, concat demuxer", words("-f", "concat", "-i", list), out),
		s.both("200 clips, concat filter", slices.Repeat(words("-i", short), clipCount),
			words("-filter_complex", fmt.Sprintf("concat=n=%d:v=1:a=1", clipCount)), out),
		s.both("60 segments, trim and concat", minutes, words("-filter_complex", everyOtherSecond()), out),
	}
}

func everyOtherSecond() string {
	var cuts, labels strings.Builder
	for i := range segmentCount {
		fmt.Fprintf(&cuts, "[0:v]trim=%[2]d:%[3]d,setpts=PTS-STARTPTS[v%[1]d];[0:a]atrim=%[2]d:%[3]d,asetpts=PTS-STARTPTS[a%[1]d];", i, 2*i, 2*i+1)
		fmt.Fprintf(&labels, "[v%[1]d][a%[1]d]", i)
	}
	return fmt.Sprintf("%s%sconcat=n=%d:v=1:a=1", &cuts, &labels, segmentCount)
}

func (s suite) writeClipList() error {
	return os.WriteFile(s.path(clipListName), []byte(strings.Repeat("file "+shortName+"\n", clipCount)), 0o600)
}
