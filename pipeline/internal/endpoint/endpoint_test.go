package endpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/av"
)

func TestTheNameOfAnOutputHasNoSecret(t *testing.T) {
	for url, want := range map[string]string{
		"rtmp://host/live/abcd-efgh":                 "rtmp://host/live/...",
		"rtsp://me:hunter22@host/camera1":            "rtsp://...@host/camera1",
		"srt://host:9?passphrase=0123456789&mode=ab": "srt://host:9?passphrase=...&mode=...",
		"http://host/folder/stream.ts":               "http://host/folder/stream.ts",
		"folder/password=0123456789.mp4":             "folder/password=0123456789.mp4",
	} {
		assert.Equal(t, want, OutputName(url))
	}
}

func TestTheKindOfAnInputDependsOnItsNeighbors(t *testing.T) {
	film := []*av.Stream{{Kind: av.VideoStream}}
	camera, microphone := Input{Kind: Capture, Streams: film}, Input{Kind: Capture}
	looped := Input{Kind: PlayedFile, Pictures: true, LoopsPicture: true, Streams: film}
	for name, c := range map[string]struct {
		in, beside Input
		want       Kind
	}{
		"a download beside a capture":      {Input{Remote: true}, microphone, Pipe},
		"a download beside a pipe":         {Input{Remote: true}, Input{Kind: Pipe}, File},
		"a remote picture beside a camera": {Input{Remote: true, Pictures: true}, camera, File},
		"a file beside a camera":           {Input{}, camera, File},
		"a looped picture beside a camera": {looped, camera, File},
		"a looped picture beside sound":    {looped, microphone, PlayedFile},
		"two looped pictures":              {looped, looped, PlayedFile},
	} {
		Relate([]*Input{&c.in, &c.beside})
		assert.Equal(t, c.want, c.in.Kind, name)
	}
}
