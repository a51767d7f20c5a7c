// Package everyday lists ten graphs of the kinds that people write most, for benchmarks and tests.
package everyday

import (
	"fmt"
	"path/filepath"

	"github.com/gofilter/gofilter/internal/bench/assets"
)

// Input is what one input of a graph shows.
type Input int

// The kinds of input. Only the Logo is a still, with alpha.
const (
	Film Input = iota
	GreenScreen
	Logo
)

// Source returns a graph of libavfilter's that makes the input, at 30 frames a second.
func (in Input) Source(width, height int) string {
	switch in {
	case GreenScreen:
		return fmt.Sprintf("color=0x34AA48:s=%[1]dx%[2]d:r=30[wall];testsrc2=s=%[1]dx%[2]d:r=30,scale=iw/3:ih*2/3[subject];"+
			"[wall][subject]overlay=x=(W-w)/2*(1+sin(t)):y=H-h", width, height)
	case Logo:
		return fmt.Sprintf("testsrc2=s=%dx%d:r=30:alpha=160,format=rgba", width/8, height/8)
	default:
		return fmt.Sprintf("testsrc2=s=%dx%d:r=30", width, height)
	}
}

// Graph is the same text for FFmpeg and for gofilter. It gives yuv420p.
type Graph struct {
	Name   string
	Inputs []Input
	Text   string
}

// Graphs returns those for clips of a size and a length. The folder has what assets.Write puts there.
func Graphs(width, height int, seconds float64, folder string) []Graph {
	film, fade := []Input{Film}, min(1, seconds/4)
	graph := func(name string, inputs []Input, text string, values ...any) Graph {
		return Graph{name, inputs, fmt.Sprintf(text, values...) + ",format=yuv420p"}
	}
	return []Graph{
		graph("colour grade", film, "eq=contrast=1.1:saturation=1.2,curves=preset=medium_contrast,colorbalance=rs=0.05:bh=-0.08"),
		graph("LUT", film, "lut3d=%s", filepath.Join(folder, assets.LUT)),
		graph("blurred vertical video", film, "[0:v]split[a][b];"+
			"[a]scale=%[1]d:%[2]d:force_original_aspect_ratio=increase,crop=%[1]d:%[2]d,boxblur=20:2[back];"+
			"[b]scale=%[1]d:-2[front];[back][front]overlay=(W-w)/2:(H-h)/2", height, width),
		graph("2x2 mosaic", []Input{Film, GreenScreen, GreenScreen, Film},
			"[0:v]%[1]s[a];[1:v]%[1]s[b];[2:v]%[1]s[c];[3:v]%[1]s[d];[a][b][c][d]xstack=inputs=4:layout=0_0|w0_0|0_h0|w0_h0",
			fmt.Sprintf("scale=%d:%d", width/2, height/2)),
		graph("crossfade", []Input{Film, GreenScreen}, "[0:v][1:v]xfade=transition=fade:duration=%g:offset=%g", fade, seconds-fade),
		graph("title, box and logo", []Input{Film, Logo}, "[0:v]drawbox=y=ih*0.8:w=iw:h=ih/8:color=black@0.5:t=fill,"+
			"drawtext=text='The evening news':fontsize=%d:fontcolor=white:x=(w-text_w)/2:y=h*0.83[titled];"+
			"[titled][1:v]overlay=W-w-10:10", height/16),
		graph("subtitles", film, "subtitles=%s", filepath.Join(folder, assets.SRT)),
		graph("scale and unsharp", film, "scale=%d:-2,unsharp=5:5:0.8", width/3*2),
		graph("colorkey and despill", []Input{Film, GreenScreen}, "[1:v]colorkey=0x34AA48:0.2:0.1,despill=type=green[subject];[0:v][subject]overlay"),
		graph("rotated picture-in-picture", []Input{Film, GreenScreen},
			"[1:v]scale=iw/3:-2,format=yuva420p,rotate=-PI/18:ow=rotw(-PI/18):oh=roth(-PI/18):c=none[inset];[0:v]vignette[main];"+
				"[main][inset]overlay=W-w-20:20,fade=t=in:d=%[1]g,fade=t=out:st=%[2]g:d=%[1]g", fade, seconds-fade),
	}
}
