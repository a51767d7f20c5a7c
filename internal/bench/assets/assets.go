// Package assets writes the files that the benchmarks' filters read.
package assets

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// The names of the files. Each subtitle is shown for an hour.
const (
	LUT = "look.cube"
	SRT = "lines.srt"
	ASS = "lines.ass"
)

const srt = `1
00:00:00,000 --> 01:00:00,000
The ferry leaves at a quarter past nine,
and there is no other until Thursday.
`

const ass = `[Script Info]
ScriptType: v4.00+
PlayResX: 1280
PlayResY: 720

[V4+ Styles]
Format: Name, Fontsize, PrimaryColour, OutlineColour, BackColour, BorderStyle, Outline, Shadow, Alignment, MarginV
Style: Default,44,&H0080FFFF,&H00000000,&H80000000,1,2,2,2,30

[Events]
Format: Layer, Start, End, Style, Text
Dialogue: 0,0:00:00.00,1:00:00.00,Default,The ferry leaves at a {\i1}quarter past nine{\i0},\Nand there is no other until Thursday.
`

// Write puts all the files into a folder.
func Write(folder string) (err error) {
	for name, text := range map[string]string{LUT: cube(33), SRT: srt, ASS: ass} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return err
}

// cube is a look with more contrast, teal shadows and orange highlights.
func cube(points int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "LUT_3D_SIZE %d\n", points)
	level := func(index int) float64 { return float64(index%points) / float64(points-1) }
	contrast := func(value float64) float64 { return min(max(value-math.Sin(2*math.Pi*value)/16, 0), 1) }
	for i := range points * points * points {
		red, green, blue := level(i), level(i/points), level(i/points/points)
		warmth := (red + green + blue - 1.5) / 16
		fmt.Fprintf(&text, "%.6f %.6f %.6f\n", contrast(red+warmth), contrast(green), contrast(blue-warmth))
	}
	return text.String()
}
