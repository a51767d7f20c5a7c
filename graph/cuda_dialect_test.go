package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// nvidiaDialect has graphs for FFmpeg's CUDA path, each with the software filters that do the same to 96x64.
var nvidiaDialect = map[string]string{
	"scale_npp=48:32": "lavfi.scale=48:32",
	"scale_npp=w=-2:h=32:format=same:eval=frame": "lavfi.scale=48:32",
	"scale_npp=s=48x32:format=yuv420p:eval=init": "lavfi.scale=48:32",
	"scale_npp=48x32":                                "lavfi.scale=48:32",
	"scale_npp=192:128:interp_algo=nn":               "lavfi.scale=192:128:flags=neighbor",
	"scale_npp=48:32:interp_algo=1":                  "lavfi.scale=48:32:flags=neighbor",
	"scale_npp=48:32:interp_algo=linear":             "lavfi.scale=48:32:flags=bilinear",
	"scale_npp=48:32:interp_algo=cubic":              "lavfi.scale=48:32",
	"scale_npp=48:32:interp_algo=cubic2p_bspline":    "lavfi.scale=48:32:flags=bilinear",
	"scale_npp=48:32:interp_algo=cubic2p_catmullrom": "lavfi.scale=48:32",
	"scale_npp=48:32:interp_algo=cubic2p_b05c03":     "lavfi.scale=48:32",
	"scale_npp=48:32:same:interp_algo=super":         "lavfi.scale=48:32:flags=area",
	"scale_npp=48:32:interp_algo=lanczos":            "lavfi.scale=48:32:flags=lanczos",

	"scale_npp=50:50:force_original_aspect_ratio=decrease:force_divisible_by=8": "lavfi.scale=48:32",
	"setsar=2,scale_npp=-2:32:reset_sar=1":                                      "lavfi.scale=96:32,setsar=1",
	"setsar=2,scale_cuda=48:48:force_original_aspect_ratio=1:reset_sar=1":       "lavfi.scale=48:16,setsar=1",
	"setsar=1/2,scale_cuda=-1:-1:reset_sar=1":                                   "lavfi.scale=48:64,setsar=1",
	"scale_cuda=50:50:lanczos:yuv420p:0:1:decrease:8":                           "lavfi.scale=48:32:flags=lanczos",
	"scale_cuda=32:64:interp_algo=nearest:use_filters=1:extra_hw_frames=8":      "lavfi.scale=32:64:flags=neighbor",

	"transpose_npp":                              "lavfi.transpose",
	"transpose_npp=clock":                        "lavfi.transpose=clock",
	"transpose_npp=dir=2:passthrough=portrait":   "lavfi.transpose=cclock",
	"transpose_npp=1:landscape":                  "null",
	"transpose_cuda=3":                           "lavfi.transpose=clock_flip",
	"[in]transpose_cuda=reversal[a];[a]null":     "lavfi.hflip,lavfi.vflip",
	"transpose_cuda=dir=5":                       "lavfi.hflip",
	"transpose_cuda=vflip:portrait":              "lavfi.vflip",
	"transpose_cuda=4:passthrough=landscape":     "null",
	"pad_cuda=128:96:16:8:black:init":            "lavfi.pad=128:96:16:8",
	"pad_cuda=aspect=1:y=(oh-ih)/2:eval=frame":   "lavfi.pad=96:96:0:16",
	"colorspace_cuda=range=pc,colorspace_cuda=1": "null",
	"yadif_cuda=0:-1:0":                          "lavfi.yadif",
	"bwdif_cuda=mode=1:deint=interlaced,fps=10":  "null",
	"hwmap=derive_device=cuda:mode=read":         "null",
	"hflip=extra_hw_frames=4":                    "lavfi.hflip",
	"hwupload=derive_device=cuda:extra_hw_frames=64,hwupload_cuda=0,hwupload_cuda=device=0": "null",
	"split[a][b];[a][b]overlay_cuda=8:8:pass:init:0:0":                                      "split[a][b];[a][b]lavfi.overlay=8:8",
	"split[a][b];[a]chromakey_cuda=red:0.1:0.1:0[k];[b][k]overlay_cuda=repeatlast=0":        "null",
}

func TestNVIDIAsFiltersMatchFFmpegsSoftwareAndStayOnTheGPU(t *testing.T) {
	clip := gt.Pictures(t, 0, frame.YUV420P, 96, 64, 2)
	device := gt.Device(t, hwctx.CUDA)
	decoded := asDecoded(t, device, clip, frame.NV12)
	for spelled, software := range nvidiaDialect {
		want, got := gt.Filter(t, software, clip), gt.Filter(t, spelled, clip)
		require.Equal(t, [2]int{want.Format.Width, want.Format.Height}, [2]int{got.Format.Width, got.Format.Height}, spelled)
		assert.Equal(t, want.Format.Aspect, got.Format.Aspect, spelled)
		for plane, decibels := range gt.Decibels(t, want.Frames[0], got.Frames[0]) {
			assert.GreaterOrEqual(t, decibels, 45.0, "plane %d of %s", plane, spelled)
		}

		before := testenv.ReadCounters(t)
		onGPU := gt.Job{Graph: spelled, Inputs: []gt.Clip{decoded}, Config: graph.Config{Device: device, Outputs: []graph.Output{nvenc}}}.Run(t)
		require.NoError(t, device.Wait())
		assert.NotContains(t, onGPU.Plan, "download", spelled)
		assert.Less(t, testenv.ReadCounters(t).Since(before).BytesDownloaded, int64(96*64), "only the key's samples: %s", spelled)
		downloaded := gt.Job{Graph: "format=yuv420p", Inputs: onGPU.Outputs, Config: graph.Config{Device: device}}.Run(t).Outputs[0]
		assert.Equal(t, got.Hashes(), downloaded.Hashes(), spelled)
	}
}

func TestNVIDIAsFiltersThatOnlyLibavfilterCanRun(t *testing.T) {
	clip := pattern(t, 4)
	const beside = "split[a][b];[a][b]"
	for spelled, software := range map[string]string{
		"thumbnail_cuda=2":                              "thumbnail=2",
		"scale_cuda=32:24:param=0.75":                   "lavfi.scale=32:24:param0=0:param1=0.75",
		"scale_npp=32+0*n:24:interp_algo=nn:eval=frame": "lavfi.scale=32+0*n:24:flags=neighbor:eval=frame",

		beside + "scale2ref_npp=iw/2:ih/2:same:interp_algo=nn[c][d];[d][c]overlay_cuda": beside + "scale2ref=iw/2:ih/2:flags=neighbor[c][d];[d][c]overlay",
	} {
		assert.Equal(t, gt.Filter(t, software, clip).Digest(), gt.Filter(t, spelled, clip).Digest(), spelled)
	}
}

func TestScalingToFullChromaStaysOnTheGPU(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	clip := gt.Pictures(t, 0, frame.YUV420P, 96, 64, 1)
	const spelled = "[in]scale_cuda=48:32:format=yuv444p[out]"
	onGPU := gt.Job{Graph: spelled, Inputs: []gt.Clip{asDecoded(t, device, clip, frame.NV12)},
		Config: graph.Config{Device: device, Outputs: []graph.Output{{Memory: frame.CUDA}}}}.Run(t)
	assert.NotContains(t, onGPU.Plan, "download")
	assert.Equal(t, frame.YUV444P, onGPU.Outputs[0].Format.Pixel)
	assert.Equal(t, gt.Filter(t, "format=yuv444p,scale=48:32", clip).Digest(), gt.Filter(t, spelled, clip).Digest())
}

func TestNearestScalingCopiesSamplesAtAnyRatio(t *testing.T) {
	clip := gt.Source(t, "color=s=64x48:d=0.04,format=yuva420p,geq=lum='20+200*mod(X+Y,2)':cb=20:cr=220:a='20+200*mod(X,2)'")
	for _, size := range []string{"2:2", "43:29", "96:72", "200:7", "64:500"} {
		scaled := gt.Job{Graph: "scale_npp=" + size + ":interp_algo=nn", Inputs: []gt.Clip{clip}}.RunOnBoth(t).Outputs[0]
		assert.Subset(t, []byte{20, 220}, gt.Samples(scaled.Frames[0]), size)
	}
}

func TestNearestAndSquarePixelsSurviveFusionAndFields(t *testing.T) {
	const scale = "scale_npp=-2:30:interp_algo=nn:reset_sar=1"
	clip := gt.Filter(t, "setsar=3/2", pattern(t, 1))
	for _, text := range []string{scale + ",crop=20:20", "split[a][b];[a]" + scale + "[c];[b]" + scale + "[d];[c][d]hstack", scale + ":interl=1"} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{clip}}
		fused := job.RunOnBoth(t).Outputs[0]
		job.Config.NoFuse = true
		assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Digest(), text)
		assert.Equal(t, frame.Rational{Num: 1, Den: 1}, fused.Format.Aspect, text)
	}
}

func TestMistakesInNVIDIAsFiltersAreNamed(t *testing.T) {
	for text, message := range map[string]string{
		"scale_npp=interp_algo=bicubic":          `"bicubic" is not one of nn, linear, cubic,`,
		"scale_cuda=interp_algo=nn":              `"nn" is not one of bicubic, nearest, bilinear, lanczos`,
		"scale_npp=eval=never":                   "never",
		"scale_npp=format=nv13":                  "nv13",
		"alphasrc=start=soon[a];[a]overlay_cuda": `"soon" is not a time`,
		"scale_nppp":                             `did you mean "scale_npp"`,
		"transpose_npp=reversal":                 "reversal",
		"transpose_cuda=hflip:square":            `"square" is not one of none, landscape, portrait`,
		"transpose_cuda=1:0:0":                   "transpose_cuda takes no more than 2 values",
		"scale2ref_npp=format=nv12":              "put format=nv12 behind its first output",
	} {
		_, err := gt.Job{Graph: text, Inputs: []gt.Clip{pattern(t, 1)}}.Try(t)
		assert.ErrorContains(t, err, message, text)
	}
}

func TestTheCatalogHasEveryCUDAName(t *testing.T) {
	for _, native := range filters.All() {
		for _, alias := range native.Aliases {
			spelling, _ := catalog.FindHardwareFilter(alias)
			assert.Equal(t, native.Name, spelling.RunsAs, alias)
		}
	}
	for _, spelling := range catalog.HardwareFilters() {
		_, isNative := catalog.FindNative(filters.All(), spelling.RunsAs)
		_, isLibavs := av.FindFilter(spelling.RunsAs)
		assert.True(t, isNative || isLibavs, spelling.Name)
	}
}
