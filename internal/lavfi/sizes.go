package lavfi

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/limits"
)

// checkInnerSizes refuses a picture that is too large before the next filter of the run sets itself up
// for it, which may take seconds and gigabytes. libavfilter configures a whole graph in one call, so the
// trial has a guard behind each filter that may enlarge pictures. Other faults are left for later.
func checkInnerSizes(spec Spec, bounds limits.Limits) error {
	tooLarge := fmt.Sprintf("gt(max(w,h),%d)+gt(w*h,%d)", bounds.FrameSide, bounds.FramePixels)
	guard := Use("setsar", "r", "if("+tooLarge+",-1,sar)", "max", strconv.Itoa(math.MaxInt32))
	guarded := spec.clone()
	for i, f := range spec.Filters {
		for input, pad := range f.Inputs {
			if pad.Filter != FromInput && spec.Filters[pad.Filter].mayEnlarge(pad.Index) {
				guarded.Filters[i].Inputs[input] = guarded.Extend(pad, guard)
			}
		}
	}
	if len(guarded.Filters) == len(spec.Filters) {
		return nil
	}
	var refusal error
	_ = av.DryRun(func() error {
		trial, err := assemble(guarded, forTrial)
		if err != nil {
			return err
		}
		defer trial.graph.Free()
		err = trial.graph.Configure()
		refusal = trial.checkSizes(spec, bounds)
		return err
	})
	return refusal
}

// mayEnlarge trusts a filter that can be switched off to give the size that it takes.
func (f Filter) mayEnlarge(output int) bool {
	kind, found := av.FindFilter(f.Name)
	return found && f.givesVideo(output) && !kind.HasEnable() && !f.Has(IgnoresPixels)
}

// checkSizes also works on a graph that has failed to configure, as far as that got.
func (b *built) checkSizes(spec Spec, bounds limits.Limits) error {
	for i, f := range spec.Filters {
		for _, size := range b.nodes[i].OutputSizes() {
			if err := bounds.CheckSize(size.X, size.Y); err != nil {
				return f.At.Errorf("%s: %w", f.Title(), err)
			}
		}
	}
	return nil
}
