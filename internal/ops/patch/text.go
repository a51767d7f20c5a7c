package patch

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// text runs a drawtext for each layer.
type text struct {
	*sheet
	layers  []layer
	drawers []*lavfi.Drawer
	// isStill says that one drawing serves every frame, and isDrawn that the patch has it.
	isStill, isDrawn bool
	// counts says that the drawers must know the number of each frame, and next is the one that they expect.
	counts bool
	next   int64
}

func openText(f lavfi.Filter, s *sheet) (artist, error) {
	t := &text{sheet: s}
	if err := t.use(f); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// use takes new options, as commands if the drawers can stay.
func (t *text) use(f lavfi.Filter) (err error) {
	before := t.layers
	if t.layers = layersOf(f, t.stream.Format.Pixel); len(t.layers) == len(before) {
		err = t.eachLayer(func(i int) error { return t.command(i, before[i]) })
	} else {
		err = t.openFrom(0)
	}
	if err != nil {
		return err
	}
	t.isStill, t.isDrawn = isStill(f), false
	t.counts = !t.isStill && !f.Has(lavfi.Restarts)
	return nil
}

func (t *text) command(i int, before layer) error {
	for _, argument := range t.layers[i].Arguments {
		if !slices.Contains(before.Arguments, argument) {
			if err := t.drawers[i].Command(argument); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachLayer sets the drawers up. Any that take a seed meanwhile get the same.
func (t *text) eachLayer(setUp func(i int) error) error {
	_, err := av.Drawing{Seed: rand.Uint32()}.Watch(func() error {
		for i := range t.layers {
			if err := setUp(i); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// openFrom opens drawers whose first frame has a number.
func (t *text) openFrom(number int64) error {
	t.close()
	t.next = number
	return t.eachLayer(func(i int) error {
		f := t.layers[i].Filter
		if number > 0 {
			f = with(f, "start_number", fmt.Sprintf("(%s)+%d", cmp.Or(f.Option("start_number"), "0"), number))
		}
		drawer, err := lavfi.OpenDrawer(f, t.stream)
		if err == nil {
			t.drawers = append(t.drawers, drawer)
		}
		return err
	})
}

// catchUp makes the drawers count the frames that they have not had. A timecode ignores start_number.
func (t *text) catchUp(number int64, moment *frame.Frame) error {
	const fasterThanOpening = 1000
	missed := number - t.next
	if missed > fasterThanOpening && t.layers[0].Option("timecode") == "" {
		return t.openFrom(number)
	}
	t.next = number
	return t.eachLayer(func(i int) error {
		err := t.drawers[i].Command(lavfi.Argument{Key: "enable", Value: "0"})
		for left := missed; left > 0 && err == nil; left-- {
			err = t.drawers[i].Draw(t.pixels, t.stride, moment)
		}
		return cmp.Or(err, t.drawers[i].Command(lavfi.Argument{Key: "enable", Value: "1"}))
	})
}

func (t *text) draw(in filter.Input) (err error) {
	if changed, is := in.Changed.(*Filter); is {
		err = t.use(changed.drawing())
	}
	if err == nil && t.counts && t.next < in.Number {
		err = t.catchUp(in.Number, in.Frames[0])
	}
	if err != nil || in.Disabled || t.isStill && t.isDrawn {
		return err
	}
	t.patch.Clear()
	t.next, t.isDrawn = t.next+1, true
	now := time.Now()
	for i, l := range t.layers {
		drawn, err := av.Drawing{Now: now, HidesFont: !l.hasFont}.Watch(func() error { return t.drawers[i].Draw(t.pixels, t.stride, in.Frames[0]) })
		if l.hasFont && l.Option("fontcolor_expr") != "" {
			l.color = drawn.FontColor()
		}
		if err := cmp.Or(err, t.lift(l.color)); err != nil {
			return err
		}
	}
	const framesBetweenSheds = 256
	if t.isStill || t.next%framesBetweenSheds == 0 {
		t.shed()
	}
	return nil
}

func (t *text) close() {
	for _, drawer := range t.drawers {
		drawer.Close()
	}
	t.drawers = nil
}
