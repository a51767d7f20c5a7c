package main

import (
	"fmt"
	"strings"
)

// openCLJobs races gofilter on the CPU, which is what a user would otherwise run. Nothing is encoded.
func (s suite) openCLJobs() (jobs []job) {
	cpu := s
	cpu.device = "cpu"
	for _, graph := range [][2]string{
		{"chromakey and overlay", "[0:v]chromakey=" + screenKey + "[k];[1:v][k]overlay"},
		{"greenscreen and overlay", "[0:v]greenscreen[k];[1:v][k]overlay"},
		{"Scale, grade and blur", "[0:v]scale=iw*2/3:-2,eq=contrast=1.1,vignette,gblur=3;[1:v]nullsink"},
	} {
		args := s.keying(graph[1])
		jobs = append(jobs, job{graph[0], []command{s.ours("gofilter on OpenCL", args, discard), cpu.ours("gofilter on the CPU", args, discard)}})
	}
	return jobs
}

func (s suite) vaapiJobs() []job {
	_, node, _ := strings.Cut(s.device, ":")
	film := s.input("film.mp4", words("-filter_complex", "testsrc2=r=30:s="+s.size(), "-frames:v", fmt.Sprint(s.frames), "-preset", "veryfast"))
	both := func(name string, filters ...string) job {
		return s.both(name, words("-hwaccel", "vaapi", "-hwaccel_device", node, "-hwaccel_output_format", "vaapi", "-i", film),
			filters, words("-c:v", "h264_vaapi", "-qp", "23", s.path("out.mp4")))
	}
	return []job{both("Transcoding on VAAPI"), both("Scaling on VAAPI", "-vf", "scale_vaapi=iw/2:ih/2")}
}
