package compose

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func TestFits(t *testing.T) {
	wide := flat(40, 40, whiteLuma)
	format := wide.Format()
	format.Aspect = frame.Rational{Num: 2, Den: 1}
	wide.Retag(format)
	turned := flat(80, 40, whiteLuma)
	turned.SetOrientation(frame.Orientation{Degrees: 90})
	rect := image.Rect(20, 10, 80, 70)
	for name, c := range map[string]struct {
		picture *frame.Frame
		layer   Layer
		want    image.Rectangle
	}{
		"whole":       {flat(32, 18, whiteLuma), Layer{}, image.Rect(0, 0, 160, 90)},
		"contain":     {flat(60, 20, whiteLuma), Layer{Rect: rect}, image.Rect(20, 30, 80, 50)},
		"cover":       {flat(60, 20, whiteLuma), Layer{Rect: rect, Fit: Cover}, rect},
		"stretch":     {flat(60, 20, whiteLuma), Layer{Rect: rect, Fit: Stretch}, rect},
		"wide pixels": {wide, Layer{Rect: image.Rect(0, 0, 80, 80)}, image.Rect(0, 20, 80, 60)},
		"turned":      {turned, Layer{Rect: image.Rect(0, 0, 80, 80)}, image.Rect(20, 0, 60, 80)},
		"off an edge": {flat(60, 60, whiteLuma), Layer{Rect: rect.Sub(image.Pt(40, 30))}, image.Rect(0, 0, 40, 40)},
		"outside":     {flat(60, 60, whiteLuma), Layer{Rect: rect.Add(image.Pt(400, 0))}, image.Rectangle{}},
		"a sliver":    {flat(2, 2000, whiteLuma), Layer{Fit: Cover}, image.Rect(0, 0, 160, 90)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t, hwctx.CPU, Config{})
			in := s.AddInput(InputConfig{})
			c.layer.Content = in
			s.show(Cut(), c.layer)
			s.push(in, c.picture.Ref(), 0)
			s.runFor(period)
			assert.Equal(t, c.want, s.pictures[0].bounds())
		})
		c.picture.Release()
	}
}

func TestSceneIsThatOfFFmpeg(t *testing.T) {
	const tags = ",format=yuv420p,setparams=colorspace=bt709:range=tv"
	const back, front = "testsrc2=s=320x120:d=0.04" + tags, "smptehdbars=s=128x72:d=0.04" + tags
	want := testmedia.FFmpeg(t, "-filter_complex %s -f rawvideo -pix_fmt yuv420p -", back+",scale=240:90,crop=160:90[a];"+
		front+",hflip,scale=64:36,format=yuva420p,lut=a=153[b];[a][b]overlay=80:40")
	s := newStudio(t, hwctx.CPU, Config{})
	a, b := s.AddInput(InputConfig{}), s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: a, Fit: Cover}, Layer{Content: b, Rect: image.Rect(80, 40, 144, 76), Filter: "hflip", Opacity: new(0.6)})
	s.push(a, graphtest.Source(t, back).Frames[0].Ref(), 0)
	s.push(b, graphtest.Source(t, front).Frames[0].Ref(), 0)
	s.runFor(period)
	for i, plane := range s.pictures[0].planes {
		squares := 0.0
		for n, sample := range plane.Pix {
			squares += math.Pow(float64(sample)-float64(want[n]), 2)
		}
		// FFmpeg 5.1 takes chroma to lie half a pixel from where H.264 has it.
		assert.Greater(t, 10*math.Log10(255*255*float64(len(plane.Pix))/squares), []float64{48, 36, 36}[i], "plane %d", i)
		want = want[len(plane.Pix):]
	}
}

func TestColoursOfEachKindOfInputAgree(t *testing.T) {
	const orange = "color=0xE08020:s=32x18:d=0.04,format=rgb24"
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		t.Run("", func(t *testing.T) {
			s := newStudio(t, kind, Config{})
			picture := image.NewRGBA(image.Rect(5, 5, 37, 23))
			copy(picture.Pix, slices.Repeat([]byte{0xE0, 0x80, 0x20, 255}, 32*18))
			layers := []Layer{{Content: Color{R: 0xE0, G: 0x80, B: 0x20, A: 255}}, {Content: NewImage(picture)}}
			for _, conversion := range []string{
				"null", "format=bgra", "scale=out_color_matrix=bt601:out_range=pc,format=yuv422p", "scale=out_color_matrix=bt709,format=yuv420p10le",
				"scale=out_color_matrix=bt601,format=nv12", "scale=31:17:out_color_matrix=bt709,format=yuv420p",
			} {
				in := s.AddInput(InputConfig{})
				s.push(in, graphtest.Source(t, orange+","+conversion).Frames[0].Ref(), 0)
				layers = append(layers, Layer{Content: in})
			}
			layers = Grid(s.Bounds(), 0, layers...)
			s.show(Cut(), layers...)
			s.runFor(period)
			for i, l := range layers {
				x, y := (l.Rect.Min.X+l.Rect.Max.X)/2, (l.Rect.Min.Y+l.Rect.Max.Y)/2
				p := s.pictures[0]
				assert.InDeltaSlice(t, []int{138, 76, 174}, []int{p.luma(x, y), int(p.planes[1].GrayAt(x/2, y/2).Y), int(p.planes[2].GrayAt(x/2, y/2).Y)}, 2, "layer %d", i)
			}
			assert.Empty(t, s.log.String())
		})
	}
}

func TestKeyedLayerShowsWhatIsUnderIt(t *testing.T) {
	for _, key := range []string{"greenscreen", "chromakey=0x30A038:0.1"} {
		s := newStudio(t, hwctx.CPU, Config{})
		in := s.AddInput(InputConfig{})
		s.show(Cut(), Layer{Content: grey}, Layer{Content: in, Filter: key})
		s.push(in, graphtest.Source(t, "color=0x30A038:s=320x180:d=0.04,drawbox=120:60:80:120:white:fill").Frames[0].Ref(), 0)
		s.runFor(period)
		assert.InDelta(t, greyLuma, s.pictures[0].luma(10, 10), 1, key)
		assert.InDelta(t, whiteLuma, s.pictures[0].luma(80, 70), 2, key)
		s.Close()
	}
}

func TestLateStalledAndEndedInputs(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	in := s.AddInput(InputConfig{Hold: 2 * period, Fallback: grey})
	s.show(Cut(), Layer{Content: in, Filter: "negate"})
	for _, n := range []time.Duration{2, 3, 8} {
		s.at(n*period, func() { s.push(in, flat(32, 18, 16+int(n)*10), time.Hour+n*period) })
	}
	s.at(9*period, in.Close)
	s.runFor(13 * period)
	const g = greyLuma
	assert.Equal(t, []int{g, g, 219, 209, 209, 209, g, g, 159, 159, 159, g, g}, s.lumas(80, 45))
	assert.Empty(t, s.inputs)
	assert.Equal(t, InputStats{Frames: 3}, in.Stats())
}

func TestHoldForever(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{FrameRate: frame.Rational{Num: 1, Den: 10}})
	in := s.AddInput(InputConfig{Hold: Forever})
	s.show(Cut(), Layer{Content: in})
	s.push(in, flat(32, 18, 200), 0)
	s.at(25*time.Second, in.Close)
	s.runFor(40 * time.Second)
	assert.Equal(t, []int{200, 200, 200, blackLuma}, s.lumas(0, 0))
}

func TestAFailingGraphCostsOnlyItsLayer(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	in := s.AddInput(InputConfig{Name: "Ann", Fallback: grey})
	s.show(Cut(), Layer{Content: in, Filter: "crop=64:36"})
	s.every(period, 0, 6*period, func(now time.Duration) {
		if now == 0 || now >= 4*period {
			s.push(in, flat(128, 72, 200), now)
		} else {
			s.push(in, flat(32, 18, 200), now)
		}
	})
	s.runFor(6 * period)
	assert.Equal(t, []int{200, greyLuma, greyLuma, greyLuma, 200, 200}, s.lumas(80, 45))
	assert.Regexp(t, `^[^\n]*Ann is not shown[^\n]*\n$`, s.log.String())
}

func TestTransitions(t *testing.T) {
	left, right := image.Rect(0, 0, 20, 20), image.Rect(96, 0, 156, 60)
	run := func(t *testing.T, play func(s *studio)) *studio {
		s := newStudio(t, hwctx.CPU, Config{})
		s.show(Cut(), Layer{Content: white, Rect: left})
		s.at(period/2, func() { play(s) })
		s.runFor(7 * period)
		return s
	}
	t.Run("cut", func(t *testing.T) {
		s := run(t, func(s *studio) { s.show(Cut(), Layer{Content: grey}) })
		assert.Equal(t, []int{whiteLuma, greyLuma, greyLuma}, s.lumas(0, 0)[:3])
	})
	t.Run("fade", func(t *testing.T) {
		s := run(t, func(s *studio) { s.show(Fade(4 * period)) })
		assert.InDeltaSlice(t, []int{235, 180, 125, 71, 16, 16, 16}, s.lumas(0, 0), 1)
	})
	t.Run("a fade within a fade does not jump", func(t *testing.T) {
		s := run(t, func(s *studio) {
			s.show(Fade(4 * period))
			s.at(5*period/2, func() { s.show(Fade(4*period), Layer{Content: white}) })
		})
		assert.InDeltaSlice(t, []int{235, 180, 125, 112, 125, 180, 235}, s.lumas(0, 0), 1)
	})
	t.Run("move", func(t *testing.T) {
		s := run(t, func(s *studio) { s.show(Move(4*period), Layer{Content: white, Rect: right}) })
		assert.Equal(t, []image.Rectangle{left, image.Rect(16, 0, 42, 26), image.Rect(48, 0, 88, 40), image.Rect(82, 0, 134, 54), right},
			[]image.Rectangle{s.pictures[0].bounds(), s.pictures[1].bounds(), s.pictures[2].bounds(), s.pictures[3].bounds(), s.pictures[4].bounds()})
	})
	t.Run("a move turns back from where it is", func(t *testing.T) {
		s := run(t, func(s *studio) {
			s.show(Move(4*period), Layer{Content: white, Rect: right})
			s.at(5*period/2, func() { s.show(Move(2*period), Layer{Content: white, Rect: left}) })
		})
		assert.Equal(t, image.Rect(24, 0, 54, 30), s.pictures[3].bounds())
		assert.Equal(t, left, s.pictures[4].bounds())
	})
	t.Run("in a move other layers fade", func(t *testing.T) {
		s := run(t, func(s *studio) { s.show(Move(2*period), Layer{Content: grey, Rect: right}) })
		assert.InDeltaSlice(t, []int{235, 125, 16}, s.lumas(0, 0)[:3], 1)
		assert.InDeltaSlice(t, []int{16, 71, 126}, s.lumas(100, 0)[:3], 1)
	})
}

func TestTextStaysTextAndFits(t *testing.T) {
	rect := image.Rect(40, 100, 600, 180)
	draw := func(text Text) image.Rectangle {
		s := newStudio(t, hwctx.CPU, Config{Width: 640, Height: 360})
		defer s.Close()
		s.show(Cut(), Layer{Content: text, Rect: rect})
		s.runFor(period)
		return s.pictures[0].bounds()
	}
	letter := draw(Text{String: "H", Size: 20})
	assert.InDelta(t, 320, (letter.Min.X+letter.Max.X)/2, 1)
	assert.InDelta(t, 140, (letter.Min.Y+letter.Max.Y)/2, 2)
	assert.Equal(t, letter.Min.Y, draw(Text{String: "Hg", Size: 20}).Min.Y, "the baseline stays")
	assert.Equal(t, draw(Text{String: "H\nH"}), draw(Text{String: "H\r\nH\r\n"}))
	assert.Less(t, draw(Text{String: "H", Align: Left}).Max.X, 100)
	assert.Greater(t, draw(Text{String: "H", Align: Right}).Min.X, 540)
	assert.Equal(t, rect, draw(Text{Background: grey}))
	for _, text := range []string{"%{n}%{n}", `\\\\\\\\`, "a':x=0,b", "[a];[b]'", "\xff\x00 a b c d"} {
		assert.Greater(t, draw(Text{String: text, Size: 20}).Dx(), 2*letter.Dx()+20, "%q", text)
	}
	long := draw(Text{String: "A caption that is a good deal too long for the room that it has been given", Size: 60})
	assert.True(t, long.In(rect.Inset(2)), "%v", long)
	assert.Greater(t, long.Dx(), 460)
}

func TestUnchangedLayersAreNotScaledOrUploadedAgain(t *testing.T) {
	s := newStudio(t, hwctx.CUDA, Config{})
	slide, camera := s.AddInput(InputConfig{Hold: Forever}), s.AddInput(InputConfig{})
	logo := NewImage(image.NewGray(image.Rect(0, 0, 50, 50)))
	scene := func(x int) []Layer {
		return []Layer{{Content: slide}, {Content: logo, Rect: image.Rect(x, 0, x+20, 20)}, {Content: Text{String: "x"}}, {Content: camera, Rect: image.Rect(0, 0, 32, 18)}}
	}
	s.onPicture = func(*frame.Frame) {}
	s.show(Cut(), scene(0)...)
	page := flat(320, 180, 50)
	defer page.Release()
	s.every(period, 0, 10*period, func(now time.Duration) { s.push(slide, page.Ref(), now) })
	var before, idle testenv.Counters
	var scaled int64
	s.at(period/2, func() { before, scaled = testenv.ReadCounters(t), s.Stats().Scaled })
	s.at(5*period, func() { idle = testenv.ReadCounters(t).Since(before) })
	s.at(5*period, func() { s.show(Move(3*period), scene(100)...) })
	s.every(period, 5*period, 10*period, func(now time.Duration) { s.push(camera, flat(64, 36, 200), now) })
	s.runFor(10 * period)
	assert.Equal(t, testenv.Counters{}, idle)
	assert.EqualValues(t, 2, scaled)
	assert.Equal(t, scaled+5, s.Stats().Scaled)
	const cameraBytes, withPadding = 64 * 36 * 3 / 2, 8
	assert.Less(t, testenv.ReadCounters(t).Since(before).BytesUploaded, int64(5*cameraBytes*withPadding))
}

func TestLayouts(t *testing.T) {
	area := image.Rect(0, 0, 1920, 1080)
	rects := func(layers []Layer) (all []image.Rectangle) {
		for _, l := range layers {
			all = append(all, l.Rect)
		}
		return all
	}
	assert.Equal(t, []image.Rectangle{image.Rect(0, 0, 950, 530), image.Rect(970, 0, 1920, 530), image.Rect(484, 550, 1434, 1080)},
		rects(Grid(area, 20, make([]Layer, 3)...)))
	assert.Equal(t, []image.Rectangle{area, image.Rect(1400, 770, 1880, 1040)}, rects(PictureInPicture(area, make([]Layer, 2)...)))
	for count := range 30 {
		for _, area := range []image.Rectangle{area, image.Rect(10, 10, 730, 1290)} {
			for _, all := range [][]image.Rectangle{rects(Grid(area, 8, make([]Layer, count)...)), rects(PictureInPicture(area, make([]Layer, count+1)...))[1:]} {
				require.Len(t, all, count)
				for i, r := range all {
					require.True(t, !r.Empty() && r.In(area) && !slices.ContainsFunc(all[:i], r.Overlaps), "%v in %v", all, area)
				}
			}
		}
	}
}

func TestARefusedSceneChangesNothing(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{Confinement: &graph.Confinement{}})
	other, err := Open(t.Context(), Config{Device: s.device, Outputs: s.config.Outputs})
	require.NoError(t, err)
	defer other.Close()
	require.NoError(t, s.SetScene(Scene{Background: color.White}, Cut()))
	for want, l := range map[string]Layer{
		"no Content":      {},
		"opacity":         {Content: white, Opacity: new(math.NaN())},
		"Fit":             {Content: white, Fit: 7},
		"rectangle":       {Content: white, Rect: image.Rectangle{Min: image.Pt(9, 9)}},
		"not added":       {Content: other.AddInput(InputConfig{})},
		"is nil":          {Content: (*Input)(nil)},
		"empty":           {Content: NewImage(image.NewGray(image.Rectangle{}))},
		"one video input": {Content: white, Filter: "split"},
		"video output":    {Content: white, Filter: "volume=2"},
	} {
		err := s.SetScene(Scene{Layers: []Layer{l}}, Cut())
		require.ErrorIs(t, err, pipeline.ErrInvalidJob)
		require.ErrorContains(t, err, want)
	}
	set := func(l Layer) error { return s.SetScene(Scene{Layers: []Layer{l}}, Cut()) }
	require.ErrorIs(t, set(Layer{Content: white, Filter: "greenscren"}), graph.ErrNoSuchFilter)
	require.ErrorIs(t, set(Layer{Content: white, Filter: "lut3d=file=x.cube"}), graph.ErrConfined)
	require.ErrorAs(t, set(Layer{Content: Text{}, Rect: image.Rect(0, 0, 1e6, 1e6)}), new(*graph.LimitError))
	require.ErrorContains(t, set(Layer{Content: Text{String: "a", FontFile: "missing.ttf"}}), "missing.ttf")
	s.runFor(period)
	assert.Equal(t, whiteLuma, s.pictures[0].luma(0, 0))
}
