package plan

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

func (r Request) gpu() frame.Memory { return cmp.Or(r.GPU, frame.CUDA) }

var gpuNames = map[frame.Memory]string{frame.CUDA: "CUDA", frame.OpenCL: "OpenCL"}

// confineTo keeps on the host the steps that cannot work on a kind of GPU.
func (b *builder) confineTo(memory frame.Memory, placement Placement) {
	for _, step := range b.Steps {
		// VAAPI holds few layouts and can change none, so pictures go up only to an encoder, in its format.
		needsUpload := memory == frame.VAAPI && slices.ContainsFunc(step.In, (*Edge).bringsFromHost)
		lacksKernel := step.Kind == Native && !step.runsIn(memory)
		if step.movable && (needsUpload || lacksKernel) {
			step.movable, step.Memory = false, frame.Host
		}
		if lacksKernel && placement == OnGPU && step.isNativeFilter() {
			step.Reasons = append(step.Reasons, "it has no kernel for "+gpuNames[memory])
		}
	}
}

// bringsFromHost reports whether the pictures that a step would have with it are sure to start on the host.
func (e *Edge) bringsFromHost() bool {
	return e.Format.Media == frame.Video && !e.arrivesOnHost() && (e.leavesOnHost() || !e.From.movable && e.From.Memory == frame.Host)
}

// runsIn reports whether a native step can work on a GPU's pictures. VAAPI's surfaces can only be given other tags.
func (s *Step) runsIn(memory frame.Memory) bool {
	return memory == frame.CUDA && s.Traits.CUDA || memory == frame.OpenCL && s.Traits.OpenCL || s.conversion() == conversion.Retag
}
