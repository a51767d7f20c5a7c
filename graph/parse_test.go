package graph_test

import (
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// assertFault checks the message of an error, and that its caret stands where marked has a '§'.
func assertFault(t *testing.T, err error, marked, message string) {
	t.Helper()
	var fault *graph.Error
	if assert.ErrorAs(t, err, &fault, marked) {
		assert.Equal(t, marked, fault.Graph[:fault.Offset]+"§"+fault.Graph[fault.Offset:], "%v", err)
		assert.Contains(t, fault.Err.Error(), message)
	}
}

func unmarked(text string) string { return strings.Replace(text, "§", "", 1) }

func TestFaultsAreShownWhereTheyAre(t *testing.T) {
	for marked, message := range map[string]string{
		"hflip,§chromkey=lime":                   `there is no filter "chromkey"; did you mean "chromakey"?`,
		"§sacle=1:1":                             `did you mean "scale"?`,
		"§scale 320:240":                         "options follow '='",
		"§lavfi.colorconv":                       `there is no filter "colorconv"`,
		"chromakey=§similarty=0.1":               `chromakey has no option "similarty"; did you mean "similarity"?`,
		"chromakey=lime:§1.5":                    "chromakey: similarity: 1.5 is out of range: it must be from 0.00001 to 1",
		"chromakey=lime:§much":                   `"much" is not a number`,
		"chromakey=§gren":                        `did you mean "Green"?`,
		"chromakey=yuv=§maybe":                   "neither 0 nor 1",
		"colorconv=matrix=§bt790":                `"bt790" is not one of bt709, bt601, bt2020; did you mean "bt709"?`,
		"colorconv=p010:bt709:full:auto:pq:0:§1": "no more than 6 values",
		"colorconv=§enable=1":                    `no option "enable"`,
		"band_hash=§2.5":                         "not a whole number",
		"overlay=x=§W-foo":                       "the variables are x, y, n, t",
		"overlay=enable='§between(t,1)'":         "overlay: enable: ",
		"overlay=eof_action=§repeet":             `did you mean "repeat"?`,
		"overlay=format=rgb:§shortst=1":          `did you mean "shortest"?`,
		"scale=w=2:§hieght=3":                    `scale has no option "hieght"; did you mean "height"?`,
		"scale=w=2:§3":                           `"3" needs a name`,
		"transpose=dir=§clok":                    `did you mean "clock"?`,
		"format=§yuv42op":                        `did you mean "yuv420p"?`,
		"hue=s=1:§qqqqqq=1":                      "`gofilter help hue` lists its options",
		"hflip,§,vflip":                          "expected the name of a filter",
		"§":                                      "expected the name of a filter",
		"[a]hflip[b]§vflip":                      "expected ',' or ';'",
		"hflip§[a":                               "has no ']'",
		"§[]hflip":                               "cannot be empty",
		"hflip[a][§b]":                           "hflip has 1 output but is given 2 labels",
		"hflip,[a]§vflip":                        "vflip takes 1 input but is given 2; to start a new chain, put ';' before it",
		"hflip[a];[a]vflip;[§a]negate":           "[a] is used twice; to use a stream in two places, copy it with split",
		"volume=2,§trim":                         `trim takes video here, but volume gives audio; did you mean "atrim"?`,
		"[b]§hflip[a];[a]vflip[b]":               "a graph can loop only through the feedback filter",
		"hflip,§buffersink":                      "cannot be used here",
		"hflip,\n\tdrawbox=c=red:§witdh=3,\n":    `did you mean "width"?`,
	} {
		_, err := graph.Parse(unmarked(marked), filters.All())
		assertFault(t, err, marked, message)
	}
}

func TestFaultsFoundInPlanningNameTheUsersFilter(t *testing.T) {
	for marked, message := range map[string]string{
		"format=rgb24,hue,§crop=100:100,vflip":                 "crop: Invalid too big or non positive size",
		"split[a][b];[a]scale=8:8[c];[b][c]§lavfi.hstack":      "hstack: Input 1 height 8 does not match input 0 height 48",
		"[in][back]§feedback[out][loop];[loop]band_hash[back]": "lavfi.NAME",
	} {
		clip := pattern(t, 1)
		clip.Filters = []graph.Filter{graph.Use("hflip")}
		_, err := gt.Job{Graph: unmarked(marked), Inputs: []gt.Clip{clip}}.Try(t)
		assertFault(t, err, marked, message)
		assert.NotRegexp(t, "auto_|Parsed_|hflip", err.Error())
	}
}

func TestTheCaretStandsUnderThePlace(t *testing.T) {
	_, err := graph.Parse("hflip,\n\tdrawtext=text=é:sise=2,\nvflip", filters.All())
	require.Error(t, err)
	_, picture, _ := strings.Cut(err.Error(), "\n")
	assert.Equal(t, "     drawtext=text=é:sise=2,\n                     ^", picture)
}

func TestOpenEndsArePorts(t *testing.T) {
	description, err := graph.Parse("[0:v]hflip[fg];[1][fgg]overlay;[0:v]vflip[x];[1]anull;overlay,", filters.All())
	require.NoError(t, err)
	names := func(ports []graph.Port) (list []string) {
		for _, port := range ports {
			list = append(list, port.Label+" "+port.Media.String())
		}
		return list
	}
	assert.Equal(t, []string{"0:v video", "1 video", "fgg video", "1 audio", " video", " video"}, names(description.Inputs()))
	assert.Equal(t, []string{"fg video", " video", "x video", " audio", " video"}, names(description.Outputs()))
	assertFault(t, description.Inputs()[2].Reject("no such stream", "0:v", "1:v"),
		strings.Replace(description.String(), "fgg", "§fgg", 1), `no such stream; did you mean "fg"?`)
}

func TestAGraphFromGoValuesIsTheSameGraph(t *testing.T) {
	built, err := graph.Build(filters.All(),
		graph.Chain{In: []string{"0:v"}, Out: []string{"f [g]"}, Filters: []graph.Filter{
			graph.Use("chromakey", graph.Set("color", "red"), graph.Set("similarity", 0.2), graph.Set("yuv", false)),
			graph.Use("trim", graph.Set("duration", 200*time.Millisecond)),
		}},
		graph.Chain{In: []string{"1:v", "f [g]"}, Filters: []graph.Filter{
			graph.Use("overlay", graph.Set("x", "if(gt(t,0),8,4)"), graph.Set("y", 6)),
		}})
	require.NoError(t, err)
	clip := pattern(t, 3)
	want := gt.Filter(t, "[0:v]chromakey=red:0.2,trim=duration=0.2[fg];[1:v][fg]overlay='if(gt(t,0),8,4)':6", clip, clip)
	assert.Equal(t, want.Digest(), gt.Filter(t, built.String(), clip, clip).Digest())
}

func TestFiltersAroundAGraph(t *testing.T) {
	clip := pattern(t, 2)
	want := gt.Filter(t, "transpose=clock,split[a][b];[a][b]overlay=8:8,scale=24:32", clip)
	clip.Filters = []graph.Filter{graph.Use("transpose", graph.Set("dir", "clock"))}
	scale := graph.Use("scale", graph.Set("w", 24), graph.Set("h", 32))
	job := gt.Job{Graph: "[v][v]overlay=8:8", Inputs: []gt.Clip{clip}, Config: graph.Config{Outputs: []graph.Output{{Filters: []graph.Filter{scale}}}}}
	assert.Equal(t, want.Digest(), job.RunOnBoth(t).Outputs[0].Digest())
}

func TestAWrongConfigIsRefused(t *testing.T) {
	description, err := graph.Parse("null", nil)
	require.NoError(t, err)
	good := graph.Input{Format: frame.Format{Width: 2, Height: 2, Pixel: frame.NV12, TimeBase: frame.Rational{Num: 1, Den: 1}}}
	for message, spoil := range map[string]func(*graph.Config){
		"has 1 inputs and 1 outputs":     func(c *graph.Config) { c.Outputs = nil },
		"no time base":                   func(c *graph.Config) { c.Inputs[0].Format.TimeBase = frame.Rational{} },
		"takes video, not audio":         func(c *graph.Config) { c.Inputs[0].Format.Media = frame.Audio },
		"0x2 is empty":                   func(c *graph.Config) { c.Inputs[0].Format.Width = 0 },
		`unknown pixel format "nv13"`:    func(c *graph.Config) { c.Inputs[0].SoftwarePixel = "nv13" },
		`must be written "p010le"`:       func(c *graph.Config) { c.Outputs[0].Pixels = []frame.PixelFormat{"p010"} },
		"does not take one video stream": func(c *graph.Config) { c.Outputs[0].Filters = []graph.Filter{graph.Use("split")} },
	} {
		config := graph.Config{Inputs: []graph.Input{good}, Outputs: []graph.Output{{}}}
		spoil(&config)
		_, err := graph.NewPlan(description, config)
		assert.ErrorContains(t, err, message)
	}
}

func TestAFilterReportsOnceHoweverOftenItWasPlanned(t *testing.T) {
	var log strings.Builder
	av.SetLogger(slog.New(slog.NewTextHandler(&log, nil)))
	defer av.SetLogger(slog.New(slog.DiscardHandler))
	gt.Source(t, "sine=d=0.1:r=8000,volumedetect")
	assert.Equal(t, []string{"n_samples: 800"}, regexp.MustCompile(`n_samples: \d+`).FindAllString(log.String(), -1))
}

func TestALongRunOfLibavfiltersIsCutInPieces(t *testing.T) {
	clip := pattern(t, 2)
	out := gt.Job{Graph: strings.Repeat("lavfi.vflip,", 1100), Inputs: []gt.Clip{clip}}.Run(t)
	assert.Equal(t, 3, strings.Count(out.Plan, "(libavfilter)"))
	assert.Equal(t, clip.Digest(), out.Outputs[0].Digest())
}

func TestALongGraphRuns(t *testing.T) {
	clip := pattern(t, 2)
	out := gt.Job{Graph: strings.Repeat("lavfi.vflip,band_hash,", 500), Inputs: []gt.Clip{clip}, Config: graph.Config{Threads: 1}}.Run(t)
	assert.Equal(t, clip.Digest(), out.Outputs[0].Digest())
}

func TestADescriptionSaysWhichOptionsItSets(t *testing.T) {
	description, err := graph.Parse("band_hash=16:settle=1,hue=90,drawbox@settle", filters.All())
	require.NoError(t, err)
	assert.True(t, description.SetsOption("band_hash", "settle"))
	assert.True(t, description.SetsOption("band_hash", "rows"))
	assert.True(t, description.SetsOption("hue", "h"))
	assert.False(t, description.SetsOption("band_hash", "drop"))
	assert.False(t, description.SetsOption("drawbox", "settle"))
}
