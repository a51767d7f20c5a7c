package bench

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// feed stands in for decoders. It gives away frames that it has just written, so a filter may work in place.
type feed struct {
	pictures frameSet
	pools    []*hwctx.Pool
}

// The frames come a millisecond apart from the middle of an hour, so that no transition or subtitle ends.
const feedRate, firstFrame = 1000, 1800 * 1000

func newFeed(device *hwctx.Device, pixels []frame.PixelFormat, options Options) (*feed, error) {
	f := &feed{}
	for i, pixel := range pixels {
		format := frame.Format{Width: options.Width, Height: options.Height, Pixel: pixel, TimeBase: frame.Rational{Num: 1, Den: feedRate}}
		pool, err := device.NewPool(format)
		if err != nil {
			f.close()
			return nil, err
		}
		f.pools = append(f.pools, pool)
		picture, err := pool.Get()
		if err != nil {
			f.close()
			return nil, err
		}
		paintScenery(picture, i)
		f.pictures = append(f.pictures, picture)
	}
	return f, nil
}

// paintScenery gives a picture broad waves of colour under grain. Tables are then read as they are for footage, where
// noise alone would defeat the cache and the branch predictor.
func paintScenery(f *frame.Frame, seed int) {
	grain := rand.New(rand.NewPCG(uint64(seed), 0))
	for index := range f.Planes() {
		plane, swing := f.Plane(index), 40.0
		if index == 0 {
			swing = 100
		}
		for y := range plane.Rows {
			row, down := plane.Row(y), float64(y)/float64(plane.Rows)
			for x := range row {
				across := float64(x) / float64(len(row))
				wave := math.Sin(float64(7+4*index+seed)*across) * math.Cos(float64(9-3*index)*(down+across/4))
				row[x] = byte(122 + int(swing*wave) + grain.IntN(int(swing)/8))
			}
		}
	}
}

func (f *feed) close() {
	for _, picture := range f.pictures {
		picture.Release()
	}
	for _, pool := range f.pools {
		pool.Close()
	}
}

// timer counts the time of consume alone, which takes over the frames of each moment.
func (f *feed) timer(consume func(frameSet) error) func(count int) (time.Duration, error) {
	pts, frames := int64(firstFrame), make(frameSet, len(f.pictures))
	return func(count int) (total time.Duration, err error) {
		for range count {
			for i, picture := range f.pictures {
				if frames[i], err = f.pools[i].Get(); err != nil {
					return 0, err
				}
				copyPixels(frames[i], picture)
				frames[i].SetPTS(pts)
				frames[i].SetDuration(1)
			}
			pts++
			start := threadTime()
			if err := consume(frames); err != nil {
				return 0, err
			}
			total += threadTime() - start
		}
		return total, nil
	}
}

func (u use) openNative(device *hwctx.Device, examples frameSet) (*graph.Graph, error) {
	text := u.name
	if u.arguments != "" {
		text += "=" + u.arguments
	}
	description, err := graph.Parse(text, filters.All())
	if err != nil {
		return nil, err
	}
	config := graph.Config{Device: device, Threads: 1, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{u.result}}}}
	for _, example := range examples {
		config.Inputs = append(config.Inputs, graph.Input{Format: example.Format(), FrameRate: frame.Rational{Num: feedRate, Den: 1}})
	}
	return graph.New(description, config)
}

func consumer(ctx context.Context, g *graph.Graph) func(frameSet) error {
	return func(frames frameSet) (err error) {
		for input, f := range frames {
			err = errors.Join(err, g.Send(input, f))
			f.Release()
		}
		for err == nil {
			var result *frame.Frame
			result, err = g.Receive(ctx, 0)
			result.Release()
		}
		if _, isIdle := errors.AsType[*graph.NeedInputError](err); isIdle {
			return nil
		}
		return err
	}
}

func (u use) openInLibavfilter(examples frameSet) (*chain, error) {
	c := &chain{graph: av.NewFilterGraph(1, ""), spare: av.NewFrame()}
	err := av.Explain(func() error {
		sources, err := c.addSources(examples)
		if err != nil {
			return err
		}
		node, err := c.add(u.filter, sources)
		if err == nil {
			node, err = c.add(filter{"format", string(u.result)}, []av.FilterNode{node})
		}
		if err != nil {
			return err
		}
		return c.finish(node)
	})
	if err != nil {
		c.free()
		return nil, err
	}
	return c, nil
}

func (c *chain) consume(frames frameSet) (err error) {
	for i, source := range c.sources {
		err = errors.Join(err, source.Send(av.FrameAt(frames[i].AVFrame()), false))
		frames[i].Release()
	}
	for err == nil {
		err = c.sink.Receive(c.spare, true)
		c.spare.Unref()
	}
	if errors.Is(err, av.ErrAgain) {
		return nil
	}
	return err
}
