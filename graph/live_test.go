package graph_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// settings reads "a=1:b=2".
func settings(text string) (options []graph.Option) {
	for setting := range strings.SplitSeq(text, ":") {
		name, value, _ := strings.Cut(setting, "=")
		options = append(options, graph.Set(name, value))
	}
	return options
}

func TestAChangeGivesTheFramesOfAGraphThatWasWrittenThatWay(t *testing.T) {
	clip := pattern(t, 6)
	other := gt.Source(t, "testsrc=s=64x48:r=10:d=0.6,format=yuv420p")
	screen := gt.Source(t, "testsrc2=s=64x96:r=10:d=0.1,format=bgra,loop=5:1,setpts=N")
	plate := gt.Source(t, "color=0x30A038:s=64x48:r=10:d=0.6,drawbox=20:10:24:38:0x2458D0:fill,format=yuv420p")
	one, two := []gt.Clip{clip}, []gt.Clip{clip, other}
	for _, c := range []struct {
		text, target, first, second string
		inputs                      []gt.Clip
	}{
		{"chromakey=%s", "chromakey", "color=red:similarity=0.1:blend=0", "color=blue:similarity=0.2:blend=0.1", one},
		{"chromakey=red:0.2:%s", "chromakey_cuda", "enable=1", "enable=0", one},
		{"[a]chromakey=%s[k];[b][k]overlay", "chromakey", "color=red:similarity=0.2", "color=lime:similarity=0.3", two},
		{"[a]chromakey=red:0.2:%s[k];[b][k]overlay", "chromakey", "enable=1", "enable=0", two},
		{"[a]chromakey=red:0.2[k];[b][k]overlay=%s", "overlay", "x=0:y=0", "x=2*n:y=H/4", two},
		{"[a]greenscreen=lime:%s[k];[b][k]overlay", "greenscreen", "shrink=0:left=0", "shrink=2:left=8", []gt.Clip{plate, other}},
		{"greenscreen=%s", "greenscreen", "color=lime:view=result:feather=0", "color=blue:view=matte:feather=3", []gt.Clip{plate}},
		{"[a][b]overlay=W-w:%s", "overlay", "w=-1:h=-1:opacity=1", "w=20+n:h=H/2:opacity=0.4", two},
		{"[a]chromakey=red:0.2[k];[b][k]overlay=%s", "overlay", "w=-1:opacity=1", "w=40:opacity=0.7", two},
		{"[a]chromakey=%s[k];[b][k]overlay=w=40", "chromakey", "color=red:similarity=0.2", "color=lime:similarity=0.3", two},
		{"[a]greenscreen=lime[k];[b][k]overlay=%s", "overlay", "height=30:opacity=0.5", "height=-1:opacity=1", []gt.Clip{plate, other}},
		{"[a][b]overlay=8:8:%s", "overlay", "enable=1", "enable=sin(n*PI/2)", two},
		{"[a][b]overlay@one=8:8[c];[c][b]overlay@two=%s", "overlay@two", "x=30", "x=40", two},
		{"crop=32:32:%s", "crop", "x=0:y=0", "x=4*n:y=8", one},
		{"pad=96:64:%s", "pad", "x=0:color=black", "x=10:color=red", one},
		{"hflip=%s", "hflip", "enable=1", "enable=0", one},
		{"hue=%s", "hue", "s=1:h=0", "s=0.5:h=90", one},
		{"negate,eq=%s,vflip", "eq", "brightness=0", "brightness=0.2", one},
		{"negate=%s", "lavfi.negate", "enable=1", "enable=0", one},
		{"[a][b]lavfi.overlay=%s", "overlay", "x=10", "x=20", two},
		{"band_hash=%s,colorconv", "band_hash", "enable=1", "enable=0", []gt.Clip{screen}},
	} {
		first, second := fmt.Sprintf(c.text, c.first), fmt.Sprintf(c.text, c.second)
		before, after := gt.Job{Graph: first, Inputs: c.inputs}.Run(t).Outputs[0], gt.Job{Graph: second, Inputs: c.inputs}.Run(t).Outputs[0]
		want := slices.Concat(before.Digest()[:2], after.Digest()[2:4], before.Digest()[4:])
		if c.target != "band_hash" {
			require.NotEqual(t, want, before.Digest(), second)
		}
		onEveryRoute(t, second, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: first, Inputs: c.inputs, Config: config})
			for _, next := range []string{c.second, c.first} {
				s.take(2)
				require.NoError(t, s.SetOptions(c.target, settings(next)...))
			}
			s.take(2)
			assert.Equal(t, want, s.out.Digest())
		})
	}
}

func TestChangesAddUpAndTheLastWins(t *testing.T) {
	clip := pattern(t, 1)
	for _, name := range []string{"crop=32:32", "lavfi.crop=32:32", "drawbox=0:0:8:8"} {
		want := gt.Job{Graph: name + ":x=6:y=10", Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
		s := start(t, gt.Job{Graph: name, Inputs: []gt.Clip{clip}})
		target, _, _ := strings.Cut(name, "=")
		for _, change := range []string{"x=2", "y=10", "x=4:x=6"} {
			require.NoError(t, s.SetOptions(target, settings(change)...))
		}
		s.take(1)
		assert.Equal(t, want.Hashes(), s.out.Hashes(), name)
	}
}

func TestTextIsChangedAsText(t *testing.T) {
	const text = `it's 5:30, 100% \ [x]`
	clip := pattern(t, 1)
	written := "drawtext=fontsize=8:expansion=none:text="
	want, err := gt.Job{Graph: written + graph.Quote(text), Inputs: []gt.Clip{clip}}.Try(t)
	if err != nil && strings.Contains(err.Error(), "font") {
		t.Skip("there is no font:", err)
	}
	require.NoError(t, err)
	s := start(t, gt.Job{Graph: written + "old", Inputs: []gt.Clip{clip}})
	require.NoError(t, s.SetOptions("drawtext", graph.Set("text", text)))
	s.take(1)
	assert.Equal(t, want.Outputs[0].Hashes(), s.out.Hashes())
}

func TestARefusedChangeChangesNothing(t *testing.T) {
	const text = "split[a][b];[a]chromakey=red:0.2,hflip[k];[b]hflip,crop=48:40[c];[c][k]overlay,hue=s=2,lavfi.scale=32:32,tile=1x1"
	clip := pattern(t, 2)
	want := gt.Job{Graph: text, Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
	s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
	s.take(1)
	for _, c := range []struct {
		target, change, message string
		kind                    error
	}{
		{"ovrelay", "x=1", `the graph has no filter "ovrelay"; did you mean "overlay"?`, graph.ErrNoSuchFilter},
		{"overlay@logo", "x=1", "no filter", graph.ErrNoSuchFilter},
		{"hflip", "enable=0", "2 filters called \"hflip\"; tell them apart by writing hflip@first", nil},
		{"chromakey", "color=blue:similarty=1", `did you mean "similarity"?`, graph.ErrNoSuchOption},
		{"chromakey", "color=blue:similarity=2", "chromakey: similarity: 2 is out of range", nil},
		{"overlay", "y=8:x=nowhere", "the variables are", nil},
		{"overlay", "x=8:shortest=1", "shortest cannot change while the graph runs; these can: x, y, eval, w, h, opacity, enable", graph.ErrNotLive},
		{"crop", "w=16", "w cannot change", graph.ErrNotLive},
		{"split", "outputs=3", "cannot change", graph.ErrNotLive},
		{"hue", "h=90:s=nonsense", "hue: s: ", nil},
		{"hue", "sat=1", "no option", graph.ErrNoSuchOption},
		{"hue", "s=1\x00", "NUL", nil},
		{"scale", "w=16", "its output cannot change from 32x32", graph.ErrNotLive},
		{"tile", "margin=2", "margin cannot change", graph.ErrNotLive},
		{"tile", "enable=0", "enable cannot change", graph.ErrNotLive},
	} {
		err := s.SetOptions(c.target, settings(c.change)...)
		assert.ErrorContains(t, err, c.message, c.change)
		assert.ErrorAs(t, err, new(*graph.Error), c.change)
		if c.kind != nil {
			assert.ErrorIs(t, err, c.kind, c.change)
		}
	}
	require.NoError(t, s.SetOptions("chromakey", graph.Set("blend", 0)), "which must not bring the refused values with it")
	require.NoError(t, s.SetOptions("hue", graph.Set("b", 0)))
	s.take(1)
	assert.Equal(t, want.Digest(), s.out.Digest())
}

func TestAClosedGraphRefusesChangesAndKeepsItsFigures(t *testing.T) {
	s := start(t, gt.Job{Graph: "hflip", Inputs: []gt.Clip{pattern(t, 2)}})
	s.take(2)
	require.NoError(t, s.Close())
	assert.ErrorIs(t, s.SetOptions("hflip", graph.Set("enable", 0)), graph.ErrClosed)
	assert.ErrorIs(t, s.Send(0, s.out.Frames[0]), graph.ErrClosed)
	assert.EqualValues(t, 2, s.statsOf("hflip").Frames)
}

func TestChangesFromOtherGoroutinesTakeEffectWhole(t *testing.T) {
	const text, frames = "[a]chromakey=red:0.2[k];[b][k]overlay=%s,drawbox=w=8:h=8:%s", 60
	clip := gt.Source(t, fmt.Sprintf("testsrc2=s=64x48:d=0.04,format=yuv420p,loop=%d:1,setpts=N", frames))
	inputs, places := []gt.Clip{clip, clip}, []string{"x=0:y=0", "x=16:y=16"}
	var whole []string
	for _, top := range places {
		for _, box := range places {
			whole = append(whole, gt.Job{Graph: fmt.Sprintf(text, top, box), Inputs: inputs, Limit: 1}.Run(t).Outputs[0].Hashes()...)
		}
	}
	s := start(t, gt.Job{Graph: fmt.Sprintf(text, places[0], places[0]), Inputs: inputs})
	// Each tick lets a goroutine make a change while the next frame is made.
	ticks := make(chan int)
	var changers sync.WaitGroup
	for _, target := range []string{"overlay", "drawbox"} {
		changers.Go(func() {
			for tick := range ticks {
				assert.NoError(t, s.SetOptions(target, settings(places[tick/2%2])...))
				assert.NotEmpty(t, s.Stats())
			}
		})
	}
	for tick := range frames {
		ticks <- tick
		s.take(1)
	}
	close(ticks)
	changers.Wait()
	assert.Subset(t, whole, s.out.Hashes())
	assert.Greater(t, len(slices.Compact(s.out.Hashes())), 2)
}

// A step that redoes only changed bands must not keep what was made with the old options.
func TestAChangeReachesBandsThatHaveNotChanged(t *testing.T) {
	screen := gt.Source(t, "testsrc2=s=64x96:r=10:d=0.1,format=bgra,loop=7:1,setpts=N")
	for text, target := range map[string]string{
		"pad=96:96:%s,band_hash,colorconv": "pad", "band_hash,pad=96:96:%s,colorconv": "pad", "band_hash,colorconv,pad=96:96:%s": "pad",
	} {
		want := gt.Job{Graph: fmt.Sprintf(text, "x=16"), Inputs: []gt.Clip{screen}}.Run(t).Outputs[0]
		onEveryRoute(t, text, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: fmt.Sprintf(text, "x=0"), Inputs: []gt.Clip{screen}, Config: config})
			s.take(4)
			s.out.Release()
			s.out.Frames = nil
			require.NoError(t, s.SetOptions(target, graph.Set("x", 16)))
			s.take(4)
			assert.Equal(t, want.Hashes()[4:], s.out.Hashes())
		})
	}
}

func TestOnlyTheRunningFilterWritesItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	text, clip := "metadata=add:k:v,metadata@log=print:direct=1:file="+graph.Quote(path), pattern(t, 2)
	contents := func() string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(data)
	}
	description, err := graph.Parse(text, nil)
	require.NoError(t, err)
	_, err = graph.NewPlan(description, graph.Config{Inputs: []graph.Input{clip.Input}, Outputs: []graph.Output{{}}})
	require.NoError(t, err)
	assert.Equal(t, "old", contents(), "after planning")

	s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
	s.take(1)
	written := contents()
	assert.Contains(t, written, "k=v")
	require.NoError(t, s.SetOptions("metadata@log", graph.Set("enable", 0)))
	s.take(1)
	assert.Equal(t, written, contents())
}

func TestAChangeReachesBothOutputsOfAFilterThatRunsOnceForHDRAndOnceForSDR(t *testing.T) {
	hdr := gt.Source(t, "color=black:s=64x48:r=10:d=0.2,format=yuv420p10le,setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc")
	description, err := graph.Parse("pad=96:48:32:0:blue,drawbox=32:0:16:16:blue:fill,split[a][b]", filters.All())
	require.NoError(t, err)
	g, err := graph.New(description, graph.Config{
		Device: gt.Device(t, hwctx.CPU), Inputs: []graph.Input{hdr.Input},
		Outputs: []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P10}}, {Pixels: []frame.PixelFormat{frame.YUV420P}}},
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, g.Close()) }()
	require.NoError(t, g.SetOptions("pad", graph.Set("color", "white")))
	require.NoError(t, g.SetOptions("drawbox", graph.Set("color", "white")))
	require.NoError(t, g.Send(0, hdr.Frames[0]))
	for output, white := range []int{573, 235} { // 203 nits in PQ
		f, err := g.Receive(t.Context(), output)
		require.NoError(t, err)
		for name, x := range map[string]int{"pad": 8, "drawbox": 40} {
			row := f.Plane(0).Row(8)
			luma := int(row[x])
			if output == 0 {
				luma = int(binary.LittleEndian.Uint16(row[2*x:]))
			}
			assert.InDelta(t, white, luma, 3, "%s, in output %d", name, output)
		}
		f.Release()
	}
}
