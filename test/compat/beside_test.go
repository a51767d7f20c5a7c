package compat_test

import (
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// probe stands behind a filter of a graph whose pixel format is to be compared.
const probe = ",PROBE"

// A graphJob is a graph that both commands can run.
type graphJob struct {
	inputs  []string
	graph   string
	outputs []string
	// pixel is that of the outputs, or "" for whichever the graph gives.
	pixel string
}

// A graphResult is what a command made of a graphJob.
type graphResult struct {
	// probed has the pixel format at each probe.
	probed map[string]string
	// pictures has the raw video of each output.
	pictures [][]byte
	messages string
}

// rampsFile makes the file of graphtest.Ramps, unless it is there.
func (f folder) rampsFile(t *testing.T, pixel string, size image.Point) string {
	name, codec := fmt.Sprintf("%s-%dx%d.nut", pixel, size.X, size.Y), "png"
	if strings.HasPrefix(pixel, "yuv") {
		codec = "ffv1"
	}
	if _, err := os.Stat(f.path(name)); err != nil {
		f.ffmpeg(t, "-filter_complex", graphtest.Ramps(pixel, size.X, size.Y), "-c:v", codec, name)
	}
	return name
}

func (j graphJob) arguments(outputFolder folder) (arguments []string) {
	for _, input := range j.inputs {
		arguments = append(arguments, "-i", input)
	}
	text := j.graph
	for number := 0; strings.Contains(text, probe); number++ {
		text = strings.Replace(text, probe, fmt.Sprint(",showinfo@probe", number), 1)
	}
	arguments = append(arguments, "-filter_complex", text)
	for _, label := range j.outputs {
		arguments = append(arguments, "-map", label, "-fps_mode", "passthrough", "-f", "rawvideo")
		if j.pixel != "" {
			arguments = append(arguments, "-pix_fmt", j.pixel)
		}
		arguments = append(arguments, outputFolder.path(label))
	}
	return arguments
}

var probeLine = regexp.MustCompile(`(probe\d+)[^\n\[]* fmt:(\w+)`)

func (j graphJob) run(t *testing.T, dir folder, program string, options ...string) (graphResult, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	outputFolder := newFolder(t)
	command := exec.CommandContext(ctx, program, append(options, j.arguments(outputFolder)...)...)
	command.Dir = string(dir)
	messages, err := command.CombinedOutput()
	result := graphResult{probed: map[string]string{}, messages: fmt.Sprintf("%q\n%s", command.Args, messages)}
	if err != nil {
		return result, err
	}
	for _, match := range probeLine.FindAllSubmatch(messages, -1) {
		result.probed[string(match[1])] = string(match[2])
	}
	for _, label := range j.outputs {
		pictures, err := os.ReadFile(outputFolder.path(label))
		require.NoError(t, err)
		result.pictures = append(result.pictures, pictures)
	}
	return result, nil
}

// compareWithFFmpeg checks that gofilter runs a job, gives its filters the formats that ffmpeg does, and
// makes pictures within a tolerance of ffmpeg's. It must succeed even where ffmpeg crashes.
func (j graphJob) compareWithFFmpeg(t *testing.T, dir folder, tolerance float64) {
	got, err := j.run(t, dir, testenv.Command(t), "--device", "cpu")
	require.NoError(t, err, got.messages)
	want, err := j.run(t, dir, "ffmpeg", "-nostdin", "-hide_banner", "-nostats")
	if err != nil {
		require.ErrorContains(t, err, "segmentation fault", want.messages)
		t.Skipf("gofilter runs it, but there is nothing to compare with, since ffmpeg crashes: %v", j)
	}
	require.Len(t, want.probed, strings.Count(j.graph, probe), want.messages)
	keeps := sync.OnceValue(func() gains { return j.gains(t, dir) })
	if !maps.Equal(want.probed, got.probed) && keeps() != (gains{}) {
		for i, before := range strings.Split(j.graph, probe)[:len(want.probed)] {
			if name := fmt.Sprint("probe", i); endsInMixer.MatchString(before) {
				assert.GreaterOrEqual(t, frame.PixelFormat(got.probed[name]).Depth(), frame.PixelFormat(want.probed[name]).Depth(), "%s of %v", name, j)
			}
		}
	} else {
		assert.Equal(t, want.probed, got.probed, "%v", j)
	}
	if j.pixel == "" { // the native filters have fewer formats
		return
	}
	for i, label := range j.outputs {
		wantBytes, gotBytes := len(want.pictures[i]), len(got.pictures[i])
		require.Positive(t, wantBytes, "%s of %v", label, j)
		require.Equal(t, wantBytes, gotBytes, "bytes in %s of %v", label, j)
		if j.pixel != "rgba" { // YUV that is made from RGB has another matrix than ffmpeg's
			continue
		}
		difference, wantOpaque, gotOpaque := worstChannel(want.pictures[i], got.pictures[i]), endsOpaque(want.pictures[i]), endsOpaque(got.pictures[i])
		// ffmpeg is no guide where it has lost alpha that gofilter keeps, or where its filters draw in another colour model.
		if difference > tolerance && keeps() != (gains{}) && (keeps().sharedAlpha || wantOpaque && !gotOpaque || !maps.EqualFunc(want.probed, got.probed, sameModel)) {
			assert.False(t, gotOpaque && !wantOpaque, "%s of %v has lost its alpha", label, j)
			t.Logf("%s is not compared", label)
			continue
		}
		assert.LessOrEqual(t, difference, tolerance, "%s of %v", label, j)
	}
}

var endsInMixer = regexp.MustCompile(`(hstack|blend|overlay)[^,;]*$`)

func sameModel(a, b string) bool { return frame.PixelFormat(a).IsRGB() == frame.PixelFormat(b).IsRGB() }

// gains says what a plan chooses other formats than ffmpeg for.
type gains struct{ depth, weighing, sharedAlpha bool }

func (j graphJob) gains(t *testing.T, dir folder) gains {
	command := exec.CommandContext(t.Context(), testenv.Command(t), append([]string{"--explain"}, j.arguments(newFolder(t))...)...)
	command.Dir = string(dir)
	plan, err := command.Output()
	require.NoError(t, err)
	says := func(words string) bool { return strings.Contains(string(plan), words) }
	return gains{says("bits of its deepest input"), says("by their alpha"), says("alpha of its other inputs")}
}

// endsOpaque looks at the last rows of RGBA pictures, where the ramps are most transparent and fades are over.
func endsOpaque(pictures []byte) bool {
	const tail = 4 * 48 * 8
	for i := max(0, len(pictures)-tail) + 3; i < len(pictures); i += 4 {
		if pictures[i] < 250 {
			return false
		}
	}
	return true
}

// worstChannel returns the largest mean difference in a channel of two runs of RGBA pixels. A pixel that both
// hide has no colour to compare.
func worstChannel(a, b []byte) (worst float64) {
	for channel := range 4 {
		total := 0.0
		for i := 0; i < len(a); i += 4 {
			if a[i+3] == 0 && b[i+3] == 0 {
				continue
			}
			total += math.Abs(float64(a[i+channel]) - float64(b[i+channel]))
		}
		worst = max(worst, total*4/float64(len(a)))
	}
	return worst
}
