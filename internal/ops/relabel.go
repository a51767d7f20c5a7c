package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Relabel gives host pictures another name for the same layout, such as yuv420p for yuvj420p. It
// copies nothing.
type Relabel struct{ out frame.Format }

// NewRelabel opens a relabelling to a format and its tags.
func NewRelabel(out frame.Format) *Relabel { return &Relabel{out} }

// Apply returns a reference to the picture under the new name.
func (r *Relabel) Apply(source *frame.Frame) (*frame.Frame, error) {
	in := source.Format()
	from, knownFrom := layoutOf(in.Pixel)
	to, knownTo := layoutOf(r.out.Pixel)
	renamed := in
	renamed.Pixel = r.out.Pixel
	if !knownFrom || !knownTo || from != to || in.Memory != frame.Host || !renamed.SameSamples(r.out) {
		return nil, fmt.Errorf("cannot relabel %v as %v", in, r.out)
	}
	reference := source.Ref()
	defer reference.Release()
	av.FrameAt(reference.AVFrame()).SetPicture(in.Width, in.Height, descriptorOf(r.out.Pixel).Format)
	result, err := frame.FromAVFrame(reference.AVFrame(), in.TimeBase)
	if err != nil {
		return nil, err
	}
	result.Retag(r.out)
	result.SetBands(source.Bands())
	return result, nil
}

// Close does nothing.
func (r *Relabel) Close() {}
