package jobs

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestACallThatIsCutToItsLargerPartKeepsThatSize(t *testing.T) {
	small := testmedia.Make(t, "small.h264", "-f lavfi -i testsrc2=s=160x96:r=25:d=0.2 -c:v libx264 -bf 0")
	large := testmedia.Make(t, "large.h264", "-f lavfi -i testsrc2=s=320x240:r=25:d=0.2 -c:v libx264 -bf 0")
	call := t.TempDir() + "/call.h264"
	require.NoError(t, os.WriteFile(call, slices.Concat(readFile(t, small), readFile(t, large)), 0o600))
	want := testmedia.Pixels(t, large, "")
	for name, kind := range bothDevices {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, kind)
			for filter, start := range map[string]time.Duration{"trim=start_frame=5": 0, "select='gte(n,5)',tmix=1": 0, "": 200 * time.Millisecond} {
				out := encodedWith("ffv1", "out.mkv")
				out.Video.Filter, out.Start = filter, start
				assert.True(t, bytes.Equal(want, testmedia.Pixels(t, f.convert(Input{URL: call}, out), "")), filter)
			}
			for start, width := range map[time.Duration]int{160 * time.Millisecond: 160, 200 * time.Millisecond: 320} {
				out := encodedWith("h264", "out.mp4")
				out.Start = start
				assert.Equal(t, width, f.probe(f.convert(Input{URL: call}, out)).First("video").Width, start)
			}
		})
	}
}
