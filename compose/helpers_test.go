package compose

import (
	"context"
	"image"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
	"github.com/gofilter/gofilter/pipeline"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const ms = time.Millisecond

// script is a Clock that jumps from one event to the next, on the goroutine that makes the programme.
type script struct {
	mu     sync.Mutex
	now    time.Duration
	end    time.Duration
	events []event
}

type event struct {
	at time.Duration
	do func()
}

var scriptEpoch = time.Unix(1e9, 0)

func (s *script) Now() time.Time { return scriptEpoch.Add(s.time()) }

func (s *script) time() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

func (s *script) pass(to time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = max(s.now, to)
}

func (s *script) SleepUntil(_ context.Context, t time.Time) error {
	until := t.Sub(scriptEpoch)
	for len(s.events) > 0 && s.events[0].at <= until {
		e := s.events[0]
		s.events = s.events[1:]
		s.pass(e.at)
		e.do()
	}
	if s.pass(until); until >= s.end {
		return io.EOF
	}
	return nil
}

func (s *script) at(t time.Duration, do func()) {
	place := len(s.events)
	for place > 0 && s.events[place-1].at > t {
		place--
	}
	s.events = slices.Insert(s.events, place, event{t, do})
}

// every repeats something from one time until before another.
func (s *script) every(interval, from, to time.Duration, do func(now time.Duration)) {
	if from < to {
		s.at(from, func() {
			do(from)
			s.every(interval, from+interval, to, do)
		})
	}
}

// studio is a programme of 25 frames a second on a script, which keeps what comes out unless it is told otherwise.
type studio struct {
	*Compositor
	script
	t      *testing.T
	device *hwctx.Device
	log    strings.Builder

	onPicture func(*frame.Frame)
	onSound   func(at time.Duration, samples []float32)
	pictures  []still
	// sound has the left channel.
	sound []float32
}

const period = 40 * ms

// still is a picture in planar 4:2:0.
type still struct {
	number int64
	planes [3]*image.Gray
}

func (p still) luma(x, y int) int { return int(p.planes[0].GrayAt(x, y).Y) }

// bounds returns those of the pixels whose luma is not black's.
func (p still) bounds() (lit image.Rectangle) {
	for y := range p.planes[0].Rect.Dy() {
		for x := range p.planes[0].Rect.Dx() {
			if p.luma(x, y) > 24 {
				lit = lit.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return lit
}

func newStudio(t *testing.T, kind hwctx.Kind, config Config) *studio {
	t.Helper()
	s := &studio{t: t, device: testpicture.Device(t, hwctx.Config{Kind: kind})}
	if config.Width == 0 {
		config.Width, config.Height = 160, 90
	}
	if config.FrameRate.Num == 0 {
		config.FrameRate = frame.Rational{Num: 25, Den: 1}
	}
	config.Device, config.Clock = s.device, &s.script
	config.Logger = slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s.onPicture = func(f *frame.Frame) { s.pictures = append(s.pictures, s.stillOf(f)) }
	s.onSound = func(_ time.Duration, samples []float32) {
		for i := 0; i < len(samples); i += 2 {
			s.sound = append(s.sound, samples[i])
		}
	}
	config.Outputs = append(config.Outputs, pipeline.Output{Video: pipeline.Video{Memory: s.device.Memory()}, Frames: s.receive})
	var err error
	s.Compositor, err = Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func (s *studio) receive(_ context.Context, f *frame.Frame) error {
	if at, _ := f.Time(); f.Format().Media == frame.Audio {
		data := f.SampleData()[0]
		s.onSound(at, unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), len(data)/4))
	} else {
		s.onPicture(f)
	}
	return nil
}

func (s *studio) stillOf(f *frame.Frame) still {
	format := f.Format()
	if format.Memory != frame.Host {
		download, err := s.device.NewTransfer(format)
		if err != nil {
			panic(err)
		}
		defer download.Close()
		if f, err = download.Apply(f); err != nil {
			panic(err)
		}
		defer f.Release()
	}
	at, _ := f.Time()
	p := still{number: int64(at.Seconds()*s.config.FrameRate.Float() + 0.5)}
	for i := range p.planes {
		p.planes[i] = image.NewGray(image.Rect(0, 0, format.Width>>min(i, 1), format.Height>>min(i, 1)))
	}
	for i, data := range testpicture.Planes(f) {
		if format.Pixel != frame.NV12 || i == 0 {
			copy(p.planes[i].Pix, data)
			continue
		}
		for n, sample := range data {
			p.planes[1+n%2].Pix[n/2] = sample
		}
	}
	return p
}

func (s *studio) runFor(length time.Duration) {
	s.t.Helper()
	s.script.end = length
	require.NoError(s.t, s.Run(s.t.Context()))
}

func (s *studio) show(how Transition, layers ...Layer) {
	s.t.Helper()
	if err := s.SetScene(Scene{Layers: layers}, how); err != nil {
		s.t.Error(err)
	}
}

// lumas returns that of one pixel in each picture.
func (s *studio) lumas(x, y int) (lumas []int) {
	for _, p := range s.pictures {
		lumas = append(lumas, p.luma(x, y))
	}
	return lumas
}

// push takes over a frame.
func (s *studio) push(in *Input, f *frame.Frame, timestamp time.Duration) {
	defer f.Release()
	f.SetTime(timestamp)
	if err := in.Push(s.t.Context(), f); err != nil {
		s.t.Error(err)
	}
}

// flat returns a grey picture.
func flat(width, height, luma int) *frame.Frame {
	data := make([]byte, width*height*3/2)
	for i := range data {
		if data[i] = 128; i < width*height {
			data[i] = byte(luma)
		}
	}
	f, err := frame.Wrap(frame.Format{Width: width, Height: height, Pixel: frame.YUV420P, Matrix: frame.MatrixBT709}, nil, frame.Buffer{Data: data})
	if err != nil {
		panic(err)
	}
	return f
}

func mono(rate int, samples []float32) *frame.Frame {
	f, err := frame.Wrap(frame.Format{Media: frame.Audio, SampleRate: rate, Sample: "flt", Channels: "mono"}, nil, frame.Buffer{Data: device.BytesOf(samples)})
	if err != nil {
		panic(err)
	}
	return f
}

// level returns 20 ms of a constant.
func level(value float32) *frame.Frame { return mono(48000, slices.Repeat([]float32{value}, 960)) }

func (s *studio) soundAt(t time.Duration) float32 { return s.sound[t*48000/time.Second] }

var (
	white = Color{R: 255, G: 255, B: 255, A: 255}
	grey  = Color{R: 128, G: 128, B: 128, A: 255}
)

const blackLuma, greyLuma, whiteLuma = 16, 126, 235
