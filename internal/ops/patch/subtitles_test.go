package patch_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func script(t *testing.T, header, text string) string {
	return file(t, "lines.ass", "[Script Info]\nScriptType: v4.00+\nPlayResX: 320\nPlayResY: 180\n"+header+
		"\n[Events]\nFormat: Layer, Start, End, Style, Text\nDialogue: 0,0:00:00.10,0:00:00.45,Default,"+text+"\n")
}

func TestSubtitlesAreLikeFFmpegs(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 3))
	effects := []string{`{\kf20}Sing {\kf20}along`, `{\fad(200,100)\blur3}Fading`, `{\move(-20,10,330,190)\frz20}Passing by`, `Two\N{\i1}lines`}
	srt := file(t, "lines.srt", "1\n00:00:00,100 --> 00:00:00,300\nFirst, <font color=\"#ffd040\">in colour</font>\n\n2\n00:00:00,400 --> 00:00:00,500\n<b>Second</b>\n")
	for seed := range gt.Seeds(len(effects) + 1) {
		text := fmt.Sprintf("@subtitles=%s:force_style='Fontsize=%d,BorderStyle=%d'", srt, 16+random.IntN(20), 1+2*random.IntN(2))
		if which := seed % (len(effects) + 1); which < len(effects) {
			style := fmt.Sprintf(`{\fs%d\c&H%06X&\3c&H%06X&\bord%d\shad%d}`, 14+random.IntN(30), random.IntN(1<<24), random.IntN(1<<24), random.IntN(4), random.IntN(3))
			text = "@ass=" + script(t, "", style+effects[which])
		}
		gt.BesideFFmpeg(t, text, gt.Pictures(t, seed, pixels[seed%len(pixels)], 300+random.IntN(40), 170+random.IntN(20), 6))
	}
}

func TestSubtitlesInAnotherEncodingLoseNoLine(t *testing.T) {
	const cues = "1\n00:00:00,000 --> 00:00:00,100\n%s\n\n2\n00:00:00,100 --> 00:00:00,200\nplain\n"
	clean, latin := file(t, "clean.srt", fmt.Sprintf(cues, "wörld")), file(t, "latin.srt", fmt.Sprintf(cues, "w\xf6rld"))
	clip := grey(t, frame.YUV420P, 2)
	for _, name := range []string{"subtitles", "lavfi.subtitles"} {
		_, err := gt.Job{Graph: name + "=" + latin, Inputs: []gt.Clip{clip}}.Try(t)
		assert.ErrorContains(t, err, "charenc=", name)
	}
	assert.Equal(t, gt.Filter(t, "subtitles="+clean, clip).Hashes(), gt.Filter(t, "subtitles="+latin+":charenc=windows-1252", clip).Hashes())
}

const redSquare = `{\an7\pos(0,0)\bord0\shad0\c&H0000FF&\p1}m 0 0 l 90 0 90 90 0 90`

func TestAScriptSaysWhichMatrixItsColorsAreFor(t *testing.T) {
	bt601, bt709 := []int{81, 90, 240}, []int{63, 102, 240}
	for header, want := range map[string][]int{"": bt601, "YCbCr Matrix: TV.601": bt601, "YCbCr Matrix: TV.709": bt709, "YCbCr Matrix: None": bt709} {
		got := gt.Filter(t, "setparams=colorspace=bt709,ass="+script(t, header, redSquare), grey(t, frame.YUV420P, 2))
		assert.Equal(t, want, got.Pixel(1, 8, 8), header)
	}
}

func TestSubtitlesDrawAlphaOnlyIfAsked(t *testing.T) {
	for option, want := range map[string]int{"": 0, ":alpha=1": 255} {
		got := gt.Filter(t, "lutyuv=a=0,ass="+script(t, "", redSquare)+option, grey(t, "yuva420p", 2))
		assert.Equal(t, want, got.Pixel(1, 8, 8)[3], option)
	}
}

func TestFramesWithoutSubtitlesAreNotCopied(t *testing.T) {
	clip := grey(t, frame.YUV420P, 6)
	got := gt.Job{Graph: "ass=" + script(t, "", "Hello"), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
	assert.Equal(t, []bool{true, false, false, false, true}, changes(got))
	assert.Equal(t, clip.Frames[5].Plane(0).Address, got.Frames[5].Plane(0).Address)
}

func TestSubtitlesChangeWhenFFmpegsDo(t *testing.T) {
	clip := grey(t, frame.YUV420P, 7)
	for _, text := range []string{
		`{\fad(300,0)}a`, `{\ t(\fs60)}a`, `{\move(9,30,300,150)}a`, `{\2c&HFF&\K40}abcdefgh`, `{\k10}a{\k10}b{\k10}c`,
		"a\nDialogue: 0,0:00:00.30,0:00:00.60,Default,b",
		"a\nFormat: Layer, Start, End, Style, Effect, Text\nDialogue: 0,0:00:00.00,0:00:01.00,Default,Banner;5,b",
	} {
		for _, order := range []string{"", "reverse,setpts=(6-N)/10/TB,"} {
			run := func(name string) []bool {
				return changes(gt.Job{Graph: order + name + script(t, "", text), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0])
			}
			assert.Equal(t, run("lavfi.ass="), run("ass="), order+text)
		}
	}
}
