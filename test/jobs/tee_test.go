package jobs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func (f *fixture) tee(clip, url, codec string) error {
	return Run(f.ctx, f.here(Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{
		URL: url, Format: "tee", Streams: []string{"0"}, Video: Video{Codec: codec}, Audio: Audio{Codec: Copy}, Metadata: map[string]string{"title": "both"},
	}}}))
}

func TestATeeWritesWhatFFmpegsDoes(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	const url = `[f=framecrc]all|[f=framecrc:select=a]sound|[select=\'v:0,a\':f=framecrc:bsfs/v=h264_mp4toannexb,dump_extra]a\|b| [] 'c d.mov'|[movflags=+faststart]e.mp4`
	require.NoError(t, f.tee(clip, url, Copy))
	t.Chdir(t.TempDir())
	testmedia.FFmpeg(t, "-i %s -map 0 -c copy -copytb 1 -metadata title=both -f tee %s", clip, url)

	assert.Equal(t, names(t, "."), names(t, f.folder))
	for _, name := range []string{"all", "sound", "a|b"} {
		want, err := os.ReadFile(name)
		require.NoError(t, err)
		got, err := os.ReadFile(f.path(name))
		require.NoError(t, err)
		// FFmpeg writes the header before it opens the bitstream filters.
		header := regexp.MustCompile(`#extradata.*`)
		assert.Equal(t, header.ReplaceAllString(string(want), ""), header.ReplaceAllString(string(got), ""), name)
	}
	assert.True(t, assert.ObjectsAreEqual(testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.path("e.mp4"), "")))
	assert.Contains(t, string(testmedia.FFmpeg(t, "-i %s -f ffmetadata -", f.path("e.mp4"))), "title=both")
}

func TestEachBranchOfATeeGetsTheHeadersThatItNeeds(t *testing.T) {
	clip := makeClip(t)
	for _, codec := range []string{"h264", "mpeg4"} {
		f := newFixture(t, hwctx.CPU)
		require.NoError(t, f.tee(clip, "a.mkv|b.ts|c.mp4", codec))
		want := testmedia.Pixels(t, f.path("c.mp4"), "")
		assert.Len(t, want, 60*192*108*3/2)
		assert.True(t, assert.ObjectsAreEqual(want, testmedia.Pixels(t, f.path("a.mkv"), "")), codec)
		assert.True(t, assert.ObjectsAreEqual(want, testmedia.Pixels(t, f.path("b.ts"), "")), codec)
	}
}

func TestATeeFailsAsAWholeUnlessABranchMayFail(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	assert.ErrorContains(t, f.tee(clip, "a.mp4|[f=mpegts]/dev/full", Copy), "cannot write /dev/full: no space left")
	for _, wrong := range []string{"a.mp4|a.mp4", "a.mp4|[f=mp4", "a.mp4|[onfail=maybe]b.mp4", "a.mp4|[nosuch=1]b.mp4", "a.mp4|[select=s]b.mp4", "a.mp4|[bsfs=nosuch]b.ts"} {
		assert.ErrorIs(t, f.tee(clip, wrong, Copy), ErrInvalidJob, wrong)
	}
	assert.Empty(t, names(t, f.folder))

	require.NoError(t, f.tee(clip, "a.mp4|[f=mpegts:onfail=ignore]/dev/full|[onfail=ignore]"+filepath.Join("no", "b.mp4"), Copy))
	assert.Equal(t, []string{"a.mp4"}, names(t, f.folder))
	assert.Contains(t, f.log.String(), "cannot write /dev/full")
	assert.ErrorIs(t, f.tee(clip, "[onfail=ignore]a.mp4|b.mp4", Copy), fs.ErrExist)
}
