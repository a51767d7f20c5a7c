package graph_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// These open sockets, plug-ins or other hardware, or never return without input from outside.
var outward = regexp.MustCompile(`zmq|frei0r|ladspa|lv2|ocv|libplacebo|^hw|_(cuda|npp|opencl|vaapi|vulkan|qsv|amf)$|openclsrc|dnn|^sr$|derain|^asr$|flite`)

// Each filter runs with its default options, or is refused as a fault of the graph.
func TestEveryLibavfilterRunsBetweenNativeFilters(t *testing.T) {
	testenv.Long(t)
	t.Chdir(t.TempDir()) // a few filters write files
	clips := map[frame.MediaType]gt.Clip{
		frame.Video: gt.Source(t, "testsrc2=s=192x128:r=10:d=0.6,format=yuv420p"), frame.Audio: gt.Source(t, "sine=d=0.6,aformat=cl=stereo"),
	}
	ran := 0
	for _, kind := range av.Filters() {
		name := "lavfi." + kind.Name()
		if outward.MatchString(kind.Name()) {
			continue
		}
		alone, err := graph.Parse(name, nil)
		if err != nil || kind.Name() == "colorspace" {
			continue // it needs options
		}
		t.Run(kind.Name(), func(t *testing.T) {
			job := gt.Job{Graph: betweenNatives(name, alone), Limit: 8}
			for _, port := range alone.Inputs() {
				job.Inputs = append(job.Inputs, clips[port.Media])
			}
			if _, err := job.Try(t); err == nil {
				ran++
			} else if assert.ErrorAs(t, err, new(*graph.Error)) {
				t.Log(err)
			}
		})
	}
	assert.Greater(t, ran, 350)
}

func betweenNatives(name string, alone *graph.Description) string {
	neighbour := map[frame.MediaType]string{frame.Video: "band_hash", frame.Audio: "anull"}
	var chains []string
	for i, port := range alone.Inputs() {
		chains, name = append(chains, fmt.Sprintf("%s[i%d]", neighbour[port.Media], i)), strings.Replace(name, "lavfi.", fmt.Sprintf("[i%d]lavfi.", i), 1)
	}
	for i, port := range alone.Outputs() {
		chains, name = append(chains, fmt.Sprintf("[o%d]%s", i, neighbour[port.Media])), fmt.Sprintf("%s[o%d]", name, i)
	}
	return strings.Join(append(chains, name), ";")
}
