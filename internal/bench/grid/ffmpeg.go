package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// ffmpegCPU returns the time for one frame. A short run takes away that of starting, and of drawing the inputs.
func (s settings) ffmpegCPU(ctx context.Context) (time.Duration, error) {
	var text, cells strings.Builder
	var layout []string
	width, height := s.width/side, s.height/side
	for i := range side * side {
		fmt.Fprintf(&text, "%s,loop=-1:%d,setpts=N,scale=%d:%d[%c];", s.source(), ring, width, height, 'a'+i)
		fmt.Fprintf(&cells, "[%c]", 'a'+i)
		layout = append(layout, fmt.Sprintf("%d_%d", i%side*width, i/side*height))
	}
	fmt.Fprintf(&text, "%sxstack=inputs=%d:layout=%s,realtime", &cells, side*side, strings.Join(layout, "|"))
	var used [2]time.Duration
	for i, frames := range []int{2 * ring, 2*ring + s.frames} {
		peer := exec.CommandContext(ctx, s.ffmpeg, "-nostdin", "-v", "error", "-filter_complex", text.String(), "-frames:v", strconv.Itoa(frames), "-f", "null", "-")
		if output, err := peer.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%s: %w\n%s", s.ffmpeg, err, output)
		}
		used[i] = peer.ProcessState.UserTime() + peer.ProcessState.SystemTime()
	}
	return (used[1] - used[0]) / time.Duration(s.frames), nil
}
