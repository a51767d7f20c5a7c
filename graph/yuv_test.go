package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestYUVConvertsBetweenAnyTwoFormatsOnBothDevices(t *testing.T) {
	pixels := []string{"yuv420p", "nv12", "nv24", "p010le", "yuvj422p", "yuva420p", "yuv422p10le", "yuva444p12le"}
	const colour = "color=0x4080C0:s=34x18:d=0.04,format=yuv444p,scale=35:19,format="
	want := gt.Source(t, colour+"yuva444p").Pixel(0, 34, 18)
	for _, from := range pixels {
		in := gt.Source(t, colour+from)
		for _, to := range pixels {
			result := gt.Job{Graph: "format=" + to + ",format=yuva444p", Inputs: []gt.Clip{in}}.RunOnBoth(t)
			require.NotContains(t, result.Plan, "libavfilter", "%s to %s", from, to)
			assert.InDeltaSlice(t, want, result.Outputs[0].Pixel(0, 34, 18), 1, "%s to %s", from, to)
		}
	}
}
