package plan

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/syntax"
)

// checkTextures refuses a plan in which a texture reaches a step that has no way to read it.
func (b *builder) checkTextures() error {
	for _, step := range b.Steps {
		for i, edge := range step.In {
			if edge.Format.Memory == frame.CUDATexture && (step.Kind != Native || !step.Traits.Inputs[i].Texture || step.Memory == frame.Host) {
				return &syntax.Error{Err: fmt.Errorf("%s is a texture, which only a conversion to YUV on the GPU can read; "+
					"pass it through colorconv first, or wrap a CUDA pointer instead", edge.From.Name)}
			}
		}
	}
	return nil
}
