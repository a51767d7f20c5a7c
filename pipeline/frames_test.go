package pipeline

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

func TestAPictureHoldsUpTheSoundUnlessCallsAreConcurrent(t *testing.T) {
	for concurrent, patience := range map[bool]time.Duration{false: 100 * time.Millisecond, true: time.Minute} {
		// Each stream has one frame, whose call waits to meet the other's.
		meeting, met := make(chan struct{}), false
		meet := func(context.Context, *frame.Frame) error {
			select {
			case meeting <- struct{}{}:
			case <-meeting:
				met = true
			case <-time.After(patience):
			}
			return nil
		}
		require.NoError(t, Run(t.Context(), Job{
			Graphs:  []string{"color=s=32x18:r=25:d=0.04", "sine=d=0.01"},
			Outputs: []Output{{Frames: meet, Concurrent: concurrent}}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU},
		}))
		assert.Equal(t, concurrent, met)
	}
}
