package compat_test

import (
	"image"
	"testing"
)

func TestFiltersWorkInTheFormatsThatFFmpegGivesThem(t *testing.T) {
	dir := newFolder(t)
	for _, c := range []struct{ name, first, second, graph string }{
		{"grey through drawbox into overlay", "yuv420p", "gray", "[1]drawbox=4:4:20:16:gray:fill:replace=1" + probe + "[a];[0][a]overlay"},
		{"grey through fade into overlay", "yuv420p", "gray", "[1]fade=in:0:2" + probe + "[a];[0][a]overlay"},
		{"grey with alpha through fade into overlay", "yuv420p", "ya8", "[1]fade=in:0:2:alpha=1" + probe + "[a];[0][a]overlay"},
		{"behind a native filter", "gray", "gray", "[0][1]overlay=6:4,negate" + probe},
		{"grey is not dithered on its way to overlay", "gray", "gray", "[1]pad=64:48:4:4:gray,scale=48:32[a];[0][a]overlay=6:4"},
		{"a source beside a palette", "pal8", "gray", "color=brown:s=48x32:d=0.12" + probe + ",scale=48:32[a];[a][0]hstack" + probe + ",scale=48:32"},
	} {
		t.Run(c.name, func(t *testing.T) {
			size := image.Pt(48, 32)
			inputs := []string{dir.rampsFile(t, c.first, size), dir.rampsFile(t, c.second, size)}
			graphJob{inputs: inputs, graph: c.graph + "[out]", outputs: []string{"[out]"}, pixel: "rgba"}.compareWithFFmpeg(t, dir, 2)
		})
	}
}
