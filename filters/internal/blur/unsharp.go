package blur

import (
	"fmt"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Unsharp returns the filter "unsharp".
func Unsharp() filter.Definition {
	return filter.Definition{Name: "unsharp", Summary: "Sharpen or soften with an unsharp mask.", New: func() filter.Filter {
		size := image.Pt(5, 5)
		return &unsharp{{size, 1}, {size, 0}, {size, 0}}
	}}
}

type unsharp [len(groups)]mask

type mask struct {
	size   image.Point
	amount float64
}

func (m mask) sharpening() kernel.Sharpening {
	return kernel.Sharpening{Radius: m.size.Div(2), Amount: m.amount}
}

func (u *unsharp) Options() (options []filter.Option) {
	for i, group := range groups {
		options = append(options,
			filter.Int(&u[i].size.X, group+"_msize_x", 3, 23, "The width of the matrix for "+group+", which is odd.").AlsoNamed(group[:1]+"x"),
			filter.Int(&u[i].size.Y, group+"_msize_y", 3, 23, "Its height, which is odd.").AlsoNamed(group[:1]+"y"),
			filter.Float(&u[i].amount, group+"_amount", -2, 5, "Above 0 sharpens "+group+", and below 0 softens it.").AlsoNamed(group[:1]+"a"))
	}
	return options
}

func (*unsharp) Traits() filter.Traits { return traits(0.7) }

func (u *unsharp) Output(inputs []filter.Stream) (frame.Format, error) {
	const mostSides = 26
	for i, m := range u {
		if m.size.X&m.size.Y&1 == 0 || m.size.X+m.size.Y > mostSides {
			return frame.Format{}, fmt.Errorf("the %s matrix is %dx%d, but its sides must be odd and add up to at most %d", groups[i], m.size.X, m.size.Y, mostSides)
		}
	}
	return inputs[0].Format, nil
}

func (u *unsharp) Open(setup filter.Setup) (filter.Processor, error) {
	return conversion.Opened(ops.NewUnsharp(setup.Device, setup.Inputs[0].Format, u[0].sharpening(), u[1].sharpening(), u[2].sharpening()))
}
