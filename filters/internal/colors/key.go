package colors

import (
	"image/color"
	"math"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

// Key returns the filter "colorkey".
func Key() filter.Definition {
	return define("colorkey", "Make the pixels near a colour in RGB transparent.", func() grade {
		return &key{color: color.NRGBA{A: math.MaxUint8}, similarity: 0.01}
	})
}

type key struct {
	color             color.NRGBA
	similarity, blend float64
}

func (k *key) Options() []filter.Option {
	return []filter.Option{
		filter.Color(&k.color, "color", "The colour to remove.").Changeable(),
		filter.Float(&k.similarity, "similarity", 0.00001, 1, "How far from it a pixel is still transparent. Black is 1 from white.").Changeable(),
		filter.Float(&k.blend, "blend", 0, 1, "The further distance over which pixels become opaque.").Changeable(),
	}
}

func (*key) Traits() filter.Traits {
	return makingAlpha(traitsOf(rgbWork), true)
}

func (k *key) stage(in filter.Stream) (*kernel.Stage, error) {
	scale := canvasOf(in).ScaleAt(k.color)
	r, g, b := signalsOf(k.color, in)
	layout := kernel.Layout{Depth: depthOf(in)}
	layout.ChromaShiftX, layout.ChromaShiftY = in.Format.Pixel.ChromaShift()
	settings := kernel.ColorKey{Color: [3]float64{r, g, b}, Similarity: k.similarity * scale, Blend: k.blend * scale}
	return new(settings.Stage(ops.EncodingOf(in.Format, in.Matrix), layout)), nil
}
