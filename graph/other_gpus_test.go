package graph_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestTheSpellingsOfOtherGPUsRunAsNativeFilters(t *testing.T) {
	const two, hdr = "split[a][c];[c]hflip[b];[a][b]", "format=p010,setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc,"
	clip := pattern(t, 3)
	for spelled, plain := range map[string]string{
		"format=vaapi|nv12,hwupload=extra_hw_frames=64,scale_vaapi=32:-2:p010,hwdownload": "format=nv12,scale=32:-2,format=p010",
		"scale_vaapi=w=32:h=16:mode=fast:out_range=2":                                     "scale=32:16:flags=bilinear:out_range=pc",
		"scale_vaapi=out_color_matrix=bt2020nc:out_chroma_location=left":                  "scale=out_color_matrix=bt2020",
		hdr + "scale_vaapi=32:16:format=nv12:out_color_transfer=bt709":                    hdr + "scale=32:16,colorconv=nv12:transfer=bt709",
		"hwmap=derive_device=qsv,format=qsv,scale_qsv=w=-1:h=24:mode=hq":                  "scale=-1:24",
		"scale_qsv=-1:24:async_depth=4:mode=hq:format=nv12":                               "scale=-1:24,format=nv12",
		"hwupload_vaapi,scale_opencl=w=32:h=16:format=nv12:algo=lanczos":                  "scale=32:16:flags=lanczos,format=nv12",
		"vpp_qsv=deinterlace=2:rate=field":                                                "bwdif=send_field",
		two + "hstack_vaapi":                                                              two + "hstack",
		two + "xstack_qsv=inputs=2:layout=0_0|0_h0":                                       two + "vstack",
		"scale_vulkan=32:16:nearest":                                                      "scale=32:16:nearest=1",
		"deinterlace_vaapi":                                                               "bwdif=send_frame",
		"deinterlace_vaapi=mode=motion_adaptive:rate=field":                               "bwdif=send_field",
		"deinterlace_vaapi=auto=1":                                                        "bwdif=send_frame:deint=interlaced",
		"deinterlace_qsv=mode=2":                                                          "bwdif",
		hdr + "tonemap_vaapi=t=bt709:m=bt709:p=bt709":                                     hdr + "tonemapx=format=nv12",
		hdr + "tonemap_opencl=tonemap=bt2390:desat=0:peak=100:format=p010":                hdr + "tonemapx=format=p010:peak=100",
		"transpose_vaapi=4":                                                               "hflip,vflip",
		"transpose_opencl=cclock,flip_vulkan,hflip_vulkan":                                "transpose=cclock,vflip",
		"procamp_vaapi=b=51:c=1.2":                                                        "eq=brightness=0.2:contrast=1.2",
		"procamp_vaapi=hue=30":                                                            "hue=h=30",
		"pad_opencl=96:64:4:2:red":                                                        "pad=96:64:4:2:red",
		"unsharp_opencl=lx=3:ly=3:la=2,boxblur_opencl=2:1,gblur_vulkan=2:size=9":          "unsharp=3:3:2,boxblur=2:1,gblur=2",
		"vpp_qsv=w=32:format=p010:async_depth=2":                                          "scale=32:-1,format=p010",
		"vpp_qsv=deinterlace=2:cw=40:ch=20:w=cw/2:h=ch:transpose=clock_hflip":             "bwdif=send_frame,crop=40:20,scale=20:20,transpose=clock_flip",
		"vpp_qsv=procamp=1:saturation=0:framerate=5":                                      "fps=5,eq=saturation=0",
		two + "overlay_vaapi=x=main_iw/4:y=4:w=overlay_iw/2:alpha=0.5":                    two + "overlay=x=W/4:y=4:w=iw/2:h=-1:opacity=0.5",
		two + "overlay_qsv=8:4:alpha=51:eof_action=pass":                                  two + "overlay=8:4:opacity=0.2",
		two + "overlay_opencl=8:4":                                                        two + "overlay=8:4",
		two + "xfade_opencl=wipeleft:duration=0.2":                                        two + "xfade=wipeleft:duration=0.2",
	} {
		want, got := gt.Job{Graph: plain, Inputs: []gt.Clip{clip}}.Run(t), gt.Job{Graph: spelled, Inputs: []gt.Clip{clip}}.Run(t)
		assert.Equal(t, want.Outputs[0].Digest(), got.Outputs[0].Digest(), spelled)
	}
	for spelled, want := range map[string]string{
		"scale_vaapi=mode=best":  `mode: "best" is not one of default, fast, hq`,
		"deinterlace_vaapi=0:3":  `rate: "3" is not one of its values`,
		"procamp_vaapi=gamma=2":  `procamp_vaapi has no option "gamma"`,
		"vpp_qsv=cw=20:w=iw":     "after a crop, write the size in numbers or by cw and ch",
		"vpp_qsv=w=32:denoise=9": "denoise has no counterpart; use hqdn3d",
	} {
		_, err := gt.Job{Graph: spelled, Inputs: []gt.Clip{clip}}.Try(t)
		assert.ErrorContains(t, err, want)
	}
}

// besideFFmpegOn compares a graph with the one that FFmpeg needs for it, whose transfers are written by hand.
func besideFFmpegOn(t *testing.T, device av.DeviceType, graphs map[string]string) {
	if !device.IsBuiltIn() {
		t.Skipf("this FFmpeg has no %s", device)
	}
	const source = "testsrc2=s=64x48:r=10:d=0.2"
	for ours, theirs := range graphs {
		var got [][]byte
		for _, f := range (gt.Job{Graph: ours, Inputs: []gt.Clip{gt.Source(t, source)}}).Run(t).Outputs[0].Frames {
			got = append(got, gt.Samples(f))
		}
		want := testmedia.FFmpeg(t, "-init_hw_device %s -filter_hw_device gpu -f lavfi -i %s -vf %s -f rawvideo -", string(device)+"=gpu", source, theirs)
		assert.True(t, bytes.Equal(want, bytes.Join(got, nil)), ours)
	}
}

func TestLibavfiltersOpenCLFiltersGetADeviceAndTheirTransfers(t *testing.T) {
	besideFFmpegOn(t, av.OpenCL, map[string]string{
		"avgblur_opencl=3": "hwupload,avgblur_opencl=3,hwdownload,format=yuv420p",
		"format=gray,hwupload,avgblur_opencl=2,hflip,avgblur_opencl,hwdownload": "format=gray,hwupload,avgblur_opencl=2,hwdownload,format=gray," +
			"hflip,hwupload,avgblur_opencl,hwdownload,format=gray",
	})
	_, err := graph.Parser{Devices: graph.Devices{OpenCL: "9.9"}}.Parse("avgblur_opencl")
	assert.ErrorContains(t, err, "avgblur_opencl: its opencl device 9.9 cannot be opened: No matching devices found")
}

func TestLibavfiltersVulkanFiltersGetADeviceAndTheirTransfers(t *testing.T) {
	testenv.Long(t)
	const tags = "setparams=colorspace=bt709:range=tv:color_primaries=bt709:color_trc=bt709,"
	const placebo = "libplacebo=w=32:h=24:format=yuv444p:dithering=none" // its dither is random
	besideFFmpegOn(t, av.Vulkan, map[string]string{
		tags + placebo: tags + "hwupload," + placebo + ",hwdownload,format=yuv444p",
		"split[a][b];[a][b]blend_vulkan=all_mode=multiply": "hwupload,split[a][b];[a][b]blend_vulkan=all_mode=multiply,hwdownload,format=yuv420p",
	})
}
