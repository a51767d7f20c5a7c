package demux

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

func TestOnlyTheNetworkTimesOutUnasked(t *testing.T) {
	for url, want := range map[string]av.DemuxerConfig{
		"in.mp4":                      {},
		"-":                           {},
		"https://host/a?timeout=1":    {Timeout: 20 * time.Second},
		"rtsp://host/a":               {Timeout: 20 * time.Second},
		"tcp://host:1?timeout=900000": {},
		"tcp://:1?listen":             {Timeout: 20 * time.Second, Listens: true},
		"tcp://:1?listen=0":           {Timeout: 20 * time.Second},
		"srt://:1?mode=listener":      {Timeout: 20 * time.Second, Listens: true},
	} {
		in, got := &Demuxer{Config: Config{URL: url}, location: endpoint.Locate(url)}, av.DemuxerConfig{}
		in.setTimeout(&got)
		assert.Equal(t, want, got, url)
	}
}

func TestOnlyCamerasAndScreensCaptureVideo(t *testing.T) {
	for name, want := range map[string]bool{"v4l2": true, "lavfi": false, "rawvideo": false, "image2": false} {
		format, found := av.FindInputFormat(name)
		require.True(t, found, name)
		assert.Equal(t, want, format.CapturesVideo(), name)
	}
}
