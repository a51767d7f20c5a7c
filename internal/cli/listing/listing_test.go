package listing

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ffmpeg(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-hide_banner"}, args...)...).Output()
	require.NoError(t, err)
	return strings.TrimSuffix(string(output), "\nExiting with exit code 0\n")
}

func find(name string) Listing {
	return All()[slices.IndexFunc(All(), func(l Listing) bool { return l.Name == name })]
}

func list(t *testing.T, name, value string) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, find(name).Print(&text, value))
	return text.String()
}

func topic(t *testing.T, kind, name string) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, Topic(&text, kind, name))
	return text.String()
}

func without(pattern, text string) string {
	return regexp.MustCompile(pattern).ReplaceAllString(text, "")
}

const foreign = `\S+_(amf|vdpau|vulkan)`

func TestListingsAreFFmpegs(t *testing.T) {
	for name := range strings.FieldsSeq("formats muxers demuxers devices bsfs pix_fmts protocols layouts sample_fmts dispositions colors buildconf") {
		assert.Equal(t, ffmpeg(t, "-"+name), list(t, name, ""), name)
	}
	assert.Equal(t, ffmpeg(t, "-sources", "lavfi"), list(t, "sources", "lavfi"))
}

func TestCodecsAreFFmpegsWithoutOtherAccelerators(t *testing.T) {
	const cuvid = `(?m)^ \S+ \S+_cuvid .*\n`
	for _, name := range []string{"encoders", "decoders"} {
		want := without(`(?m)^ \S+ `+foreign+` .*\n`, ffmpeg(t, "-"+name))
		assert.Equal(t, without(cuvid, want), without(cuvid, list(t, name, "")), name)
	}

	want, got := strings.Split(ffmpeg(t, "-codecs"), "\n"), strings.Split(list(t, "codecs", ""), "\n")
	require.Len(t, got, len(want))
	differs := regexp.MustCompile(foreign + `|_cuvid`)
	for i := range want {
		if !differs.MatchString(want[i] + got[i]) {
			assert.Equal(t, want[i], got[i])
		}
		assert.NotRegexp(t, foreign, got[i])
	}
	assert.Regexp(t, `\n DEV.LS h264 .* \(decoders: h264 .*h264_cuvid.*\) \(encoders: libx264 `, list(t, "codecs", ""))
}

func TestEveryCUVIDDecoderIsListedWithAnyLibav(t *testing.T) {
	added, listed := withCUVID(nil), list(t, "decoders", "")
	require.Len(t, added, 10)
	for _, codec := range added {
		assert.NotEqual(t, av.NoCodec, codec.ID, codec.Name)
		assert.Equal(t, 1, strings.Count(listed, " "+codec.Name+" "), codec.Name)
		assert.Contains(t, listed, codec.Summary+" (codec "+codec.ID.String()+")")
	}
}

func TestFiltersAreFFmpegsAndThenOurs(t *testing.T) {
	const unusable = `\S+_amf|a?buffer(sink)?|bilateral_cuda|sharpen_npp`
	want, got := without(`(?m)^ \S+ (`+unusable+`) .*\n`, ffmpeg(t, "-filters")), list(t, "filters", "")
	require.Equal(t, want, got[:min(len(want), len(got))])
	assert.Regexp(t, `^( [T.][S.][C.]? \w+ +(V+|\|)->V+ +\S.*\n)+$`, got[len(want):])

	names := []string{"scale_npp", "transpose_npp", "transpose_cuda", "pad_cuda", "hwupload_cuda"}
	for _, native := range filters.All() {
		names = append(append(names, native.Name), native.Aliases...)
	}
	for _, name := range names {
		assert.Len(t, regexp.MustCompile(`(?m)^ \S+ `+name+` `).FindAllString(got, -1), 1, name)
	}
}

func TestTheAcceleratorsAreThoseThatACommandMayName(t *testing.T) {
	assert.Equal(t, "Hardware acceleration methods:\ncuda\nvaapi\nqsv\ndrm\nopencl\nvulkan\n\n", list(t, "hwaccels", ""))
}

func TestTopicsAreFFmpegs(t *testing.T) {
	const devices = `(?m)^    Supported hardware devices: .*\n`
	for kind, names := range map[string]string{
		"encoder": "libx264 h264_nvenc h264_vaapi mpeg2video aac mp2 ac3 png pcm_s16le mov_text mp3", "decoder": "h264 aac mpeg4 subrip h264_cuvid",
		"muxer": "mp4 matroska hls null", "demuxer": "mov mp4 image2 lavfi", "filter": "split color nullsink amix loudnorm concat psnr aresample",
		"bsf": "h264_metadata null setts", "protocol": "file http rtmp",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, without(devices, ffmpeg(t, "-h", kind+"="+name)), without(devices, topic(t, kind, name)), "%s=%s", kind, name)
		}
	}
	assert.Contains(t, topic(t, "decoder", "h264"), "    Supported hardware devices: cuda vaapi \n")
}

func TestANativeFilterAddsItsOptionsToLibavfilters(t *testing.T) {
	got := topic(t, "filter", "overlay")
	assert.Equal(t, ffmpeg(t, "-h", "filter=overlay"), without(`gofilter AVOptions:\n(.+\n)+\n`, got))
	assert.Regexp(t, `\n   opacity +<string> +\.\.FV`, got)
	assert.Contains(t, topic(t, "filter", "greenscreen"), "gofilter AVOptions:\n")
}

func TestHardwareFiltersHaveTheHelpThatProgramsLookFor(t *testing.T) {
	for _, spelling := range catalog.HardwareFilters() {
		help := topic(t, "filter", spelling.Name)
		assert.Contains(t, help, "Filter "+spelling.Name+"\n")
		for _, option := range spelling.Options {
			assert.Contains(t, help, "\n   "+option+" ", spelling.Name)
		}
	}
	assert.Contains(t, topic(t, "filter", "tonemap_cuda"), "GPU accelerated HDR to SDR tonemapping")
}

func TestWhatIsUnknownOrUnusableIsAnError(t *testing.T) {
	var text strings.Builder
	for kind := range topics {
		assert.EqualError(t, Topic(&text, kind, "nothing"), "there is no "+kind+` "nothing"; -`+kind+"s lists them")
		assert.Error(t, Topic(&text, kind, ""), kind)
		assert.NotEmpty(t, find(kind+"s").Help)
	}
	assert.ErrorContains(t, Topic(&text, "codec", "h264"), `there is no help on "codec"; the kinds are bsf, decoder,`)
	assert.Error(t, Topic(&text, "encoder", "h264_amf"))
	assert.Error(t, Topic(&text, "filter", "bilateral_cuda"))
	assert.ErrorContains(t, find("sinks").Print(&text, "lavfi"), `there is no device "lavfi" that has sinks`)
	assert.ErrorContains(t, find("sources").Print(&text, "lavfi,graph"), `"graph" is not an option`)
	assert.Empty(t, text.String())
}

func TestTheBannerGivesFFmpegsReleaseAndNamesGofilter(t *testing.T) {
	theirs, ours := ffmpeg(t, "-version"), Banner("v1.2.3")
	for _, pattern := range []string{`version\s+([-0-9._a-zA-Z]+)`, `^ffmpeg version n?((?:[0-9]+\.?)+)`, `^ffmpeg version ([^ ]+) `} {
		version := regexp.MustCompile(pattern)
		assert.Equal(t, version.FindString(theirs), version.FindString(ours), pattern)
	}
	lines := strings.Split(ours, "\n")
	assert.Contains(t, lines[0], "gofilter v1.2.3")
	assert.NotContains(t, ours, "FFmpeg developers")
	assert.Equal(t, strings.Split(without(`libpostproc.*\n`, theirs), "\n")[2:], lines[2:])
}

func TestTheLicenceIsOursAndLibavs(t *testing.T) {
	assert.Regexp(t, `(?s)MIT License.*GNU General Public License version \d or later\n$`, list(t, "L", ""))
}
