package compose

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

// Scene is what a programme shows.
type Scene struct {
	// Background defaults to black.
	Background color.Color
	// Layers go from the back to the front.
	Layers []Layer
}

// Layer is one picture in a Scene.
type Layer struct {
	Content Content
	// Rect is in pixels, which are rounded to even numbers, and may reach beyond the picture. The zero Rect is the
	// whole picture.
	Rect image.Rectangle
	Fit  Fit
	// Opacity is from 0 to 1, as in new(0.5). Nil is 1.
	Opacity *float64
	// Filter is a graph with one video input and one video output, such as "greenscreen". It runs before the picture
	// is fitted, and keeps its state for as long as some layer has the same Content and Filter.
	Filter string
	// Name says which layer of the next scene this one becomes in a Move. Layers with none are matched by their Content.
	Name string
}

// Fit says how a picture goes into a rectangle of another shape.
type Fit int

const (
	// Contain shows all of it, centred. What lies under the layer shows beside it.
	Contain Fit = iota
	// Cover fills the rectangle, and cuts off the rest.
	Cover
	// Stretch fills the rectangle, and changes the picture's shape.
	Stretch
)

// Transition is how one scene gives way to the next. The zero one is Cut.
type Transition struct {
	fades  bool
	length time.Duration
}

// Cut shows the new scene from the next frame on.
func Cut() Transition { return Transition{} }

// Fade dissolves the old scene into the new, while both go on moving.
func Fade(length time.Duration) Transition { return Transition{fades: true, length: length} }

// Move slides and resizes each layer to its place in the new scene. Those that only one scene has fade out or in.
func Move(length time.Duration) Transition { return Transition{length: length} }

// SetScene checks a scene, draws its texts, and has it begin between two frames. It keeps no part of its argument but
// the Contents. A change may begin while another is under way. If the scene is refused, nothing changes.
func (c *Compositor) SetScene(scene Scene, how Transition) error {
	if how.length < 0 {
		return invalid("a transition cannot last %v", how.length)
	}
	if !c.use() {
		return pipeline.ErrClosed
	}
	defer c.users.Done()
	c.changing.Lock()
	defer c.changing.Unlock()
	next := view{background: nrgbaOf(scene.Background, color.Black)}
	drawn, seen := drawings{}, map[identity]int{}
	for i, given := range scene.Layers {
		l, err := c.prepare(given, drawn)
		if err != nil {
			return fmt.Errorf("layer %d: %w", i, err)
		}
		seen[l.identity]++
		l.identity.occurrence = seen[l.identity]
		next.layers = append(next.layers, l)
	}
	c.drawn = drawn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shots.change(next, how, c.latest)
	return nil
}

func nrgbaOf(given, otherwise color.Color) color.NRGBA {
	if given == nil {
		given = otherwise
	}
	converted, _ := color.NRGBAModel.Convert(given).(color.NRGBA)
	return converted
}

func (c *Compositor) prepare(given Layer, drawn drawings) (l layer, err error) {
	rect := cmp.Or(given.Rect, c.Bounds())
	l = layer{box: boxOf(rect), opacity: *cmp.Or(given.Opacity, new(1.0))}
	const farthest = 1 << 24
	switch {
	case given.Content == nil:
		return l, invalid("it has no Content")
	case !(l.opacity >= 0 && l.opacity <= 1):
		return l, invalid("%g is not an opacity from 0 to 1", l.opacity)
	case rect != rect.Canon() || !rect.In(image.Rect(-farthest, -farthest, farthest, farthest)):
		return l, invalid("%v is not a rectangle that it can have", rect)
	case given.Fit == Cover:
		l.cover = 1
	case given.Fit == Stretch:
		l.stretch = 1
	case given.Fit != Contain:
		return l, invalid("%d is not a Fit", given.Fit)
	}
	if err := c.config.Limits.CheckSize(rect.Dx(), rect.Dy()); err != nil {
		return l, err
	}
	text := given.Filter
	for content := given.Content; content != nil; text = "" {
		s, err := content.source(sourcing{c, l.box.pixels().Size(), drawn})
		if err != nil {
			return l, err
		}
		if s.description, err = c.parse(text); err != nil {
			return l, err
		}
		if l.sources, content = append(l.sources, s), nil; s.input != nil {
			content = s.input.config.Fallback
		}
	}
	if l.identity.name = given.Name; given.Name == "" {
		l.identity.content = l.sources[0].identity
	}
	return l, nil
}

const noFilter = "null"

func (c *Compositor) parse(text string) (*graph.Description, error) {
	parser := graph.Parser{Natives: c.config.Filters, Limits: c.config.Limits, Confinement: c.config.Confinement}
	description, err := parser.Parse(cmp.Or(text, noFilter))
	if err != nil {
		return nil, err
	}
	for _, ports := range [][]graph.Port{description.Inputs(), description.Outputs()} {
		if len(ports) != 1 || ports[0].Media != frame.Video {
			return nil, invalid("its Filter must have one video input and one video output")
		}
	}
	return description, nil
}
