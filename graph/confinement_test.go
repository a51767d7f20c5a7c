package graph_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func confined(allowed ...string) graph.Parser {
	return graph.Parser{Natives: filters.All(), Confinement: &graph.Confinement{Filters: allowed}}
}

func TestAConfinedGraphReachesNothingOutside(t *testing.T) {
	t.Chdir(t.TempDir())
	const outside, option, loop = "may reach outside the graph", "may name a file", "may never end"
	for marked, message := range map[string]string{
		"§movie=in.mp4":                                 outside,
		"hflip,§lavfi.movie@m=in.mp4":                   outside,
		"'§mo'\\vie=in.mp4":                             outside,
		"§amovie=in.wav":                                outside,
		"§sendcmd=f=commands":                           outside,
		"§frei0r=distort0r":                             outside,
		"lut3d=§grade.cube":                             option,
		"§lavfi.hwupload":                               outside,
		"§cue=9000000000000000":                         outside,
		"band_hash=stats_file=§made":                    option,
		"band_hash=32:0:1:§made":                        option,
		"psnr=§made":                                    option,
		"ssim=f=§made":                                  option,
		"metadata=print:file=§made":                     option,
		"curves=psfile=§in.acv":                         option,
		"life=§in.txt":                                  option,
		"drawtext=textfile=§in.txt":                     option,
		"drawtext=§in.ttf:a":                            option,
		"setpts='§while(1,1)'":                          loop,
		"crop=x='§wh ile (1,1)'":                        loop,
		"chromakey=similarity='§root(root(1,1),1)'":     loop,
		"hue=enable='§taylor(1,1)'":                     loop,
		"drawtext=text='§%{e\\:wh\\\\ile(1,1)}'":        loop,
		"scale=w=n*n:h=2:eval=§frame":                   "size that changes with time",
		"lavfi.scale=w=n*n:h=2:eval=§2-1":               "size that changes with time",
		"§sws_flags=bicubic:eval=frame;format=gray,hue": "flags alone",
	} {
		_, err := confined().Parse(unmarked(marked))
		if name := regexp.MustCompile(`frei0r|drawtext`).FindString(marked); name != "" && !hasFilter(name) {
			continue
		}
		assert.ErrorIs(t, err, graph.ErrConfined, marked)
		assertFault(t, err, marked, message)
	}
	_, err := confined().Parse("drawtext=/text=in.txt") // newer versions of ffmpeg would read the file
	assert.Error(t, err)
	made, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, made)
}

func hasFilter(name string) bool {
	_, found := av.FindFilter(name)
	return found
}

// The installed libavfilter's own words are a second opinion on the list of what is harmless.
func TestNothingThatLibavfilterDescribesAsOutwardIsAllowed(t *testing.T) {
	t.Chdir(t.TempDir())
	names := regexp.MustCompile(`(?i)file|path|\bdirectory|address|\bplugin|\bdevice|\burl\b|\buri\b`)
	refused := 0
	for _, kind := range av.Filters() {
		var texts []string
		if outward.MatchString(kind.Name()) {
			texts = append(texts, "lavfi."+kind.Name())
		}
		for _, option := range kind.Options() {
			if option.Text && names.MatchString(option.Name+" "+option.Help) {
				texts = append(texts, "lavfi."+kind.Name()+"="+option.Name+"=made")
			}
		}
		for _, text := range texts {
			_, err := confined().Parse(text)
			assert.ErrorIs(t, err, graph.ErrConfined, text)
			refused++
		}
	}
	assert.Greater(t, refused, 50)
}

func TestAConfinedGraphGivesTheSameFrames(t *testing.T) {
	clip := pattern(t, 3)
	for _, text := range []string{
		"[a]chromakey=red:0.2,scale=iw/2:-2:flags=lanczos[k];[b]hue=s=0,boxblur=2[c];[c][k]overlay=x='W-w-n':format=rgb",
		"sws_flags=area+accurate_rnd;[a]hwupload_cuda,scale_cuda=32:32:format=yuv444p[x];[b]crop=32:32,fps=10[y];[x][y]hstack",
		"[a][b]psnr,curves=all='0/0 0.5/0.7 1/1',metadata=add:root(1):while(1)",
	} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{clip, clip}}
		want := job.Run(t).Outputs[0]
		job.Confinement = &graph.Confinement{}
		assert.Equal(t, want.Digest(), job.Run(t).Outputs[0].Digest(), text)
	}
}

func TestOnlyListedFiltersAreAllowed(t *testing.T) {
	parser := confined("overlay", "hue", "movie")
	for _, text := range []string{"overlay", "overlay_cuda", "lavfi.overlay", "overlay=format=rgb", "[v][v]overlay,hue@h,null;anull"} {
		_, err := parser.Parse(text)
		assert.NoError(t, err, text)
	}
	for marked, message := range map[string]string{
		"hue,§hflip":    "hflip is not among the filters that are allowed here: overlay, hue, movie",
		"§lavfi.hflip":  "hflip is not among",
		"§negate":       "negate is not among",
		"§movie=in.mp4": "may reach outside",
	} {
		_, err := parser.Parse(unmarked(marked))
		assert.ErrorIs(t, err, graph.ErrConfined)
		assertFault(t, err, marked, message)
	}
	_, err := confined([]string{}...).Parse("hue")
	assert.ErrorIs(t, err, graph.ErrConfined, "an empty list is not the same as none")
}

func TestTheApplicationsOwnFiltersNeedNoListing(t *testing.T) {
	clip := pattern(t, 1)
	want := gt.Job{Graph: "hflip,negate", Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
	clip.Filters = []graph.Filter{graph.Use("hflip")}
	got := gt.Job{Graph: "negate", Inputs: []gt.Clip{clip}, Confinement: &graph.Confinement{Filters: []string{"negate"}}}.Run(t).Outputs[0]
	assert.Equal(t, want.Digest(), got.Digest())
}

func TestChangesAreConfinedToo(t *testing.T) {
	s := start(t, gt.Job{Graph: "crop=32:32,curves,hue", Inputs: []gt.Clip{pattern(t, 1)}, Confinement: &graph.Confinement{}})
	for _, c := range [][2]string{{"curves", "psfile=in.acv"}, {"crop", "x=while(1,1)"}, {"hue", "s=while(1,1)"}} {
		assert.ErrorIs(t, s.SetOptions(c[0], settings(c[1])...), graph.ErrConfined, c[1])
	}
	assert.NoError(t, s.SetOptions("hue", graph.Set("s", 0)))
	s.take(1)
}

func TestPlainTextCannotBeTurnedIntoAnExpressionLater(t *testing.T) {
	text := "drawtext=expansion=none:text=" + graph.Quote("%{e:while(1,1)} "+strings.Repeat("-", 20_000))
	if _, err := graph.Parse("drawtext=text=a", nil); err != nil {
		t.Skip(err)
	}
	s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{pattern(t, 1)}, Confinement: &graph.Confinement{}})
	assert.ErrorAs(t, s.SetOptions("drawtext", graph.Set("expansion", "normal")), new(*graph.LimitError))
	require.NoError(t, s.SetOptions("drawtext", graph.Set("text", "%{e:while(1,1)}")))
	assert.ErrorIs(t, s.SetOptions("drawtext", graph.Set("expansion", "normal")), graph.ErrConfined)
}

func TestWhatQuotesCannotProtectIsRefused(t *testing.T) {
	_, err := graph.Parse("metadata=add:"+graph.Quote("a\x00b")+":value", nil)
	assertFault(t, err, "metadata=add:a§\x00b:value", "NUL")
	_, err = graph.Build(nil, graph.Chain{Filters: []graph.Filter{graph.Use("metadata", graph.Set("no name", "x"))}})
	assert.ErrorIs(t, err, graph.ErrNoSuchOption)
	_, err = graph.Build(nil, graph.Chain{Filters: []graph.Filter{graph.Use("sws_flags", graph.Set("a", "b"))}}, graph.Chain{Filters: []graph.Filter{graph.Use("null")}})
	assert.ErrorIs(t, err, graph.ErrNoSuchFilter)
}
