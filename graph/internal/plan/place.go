package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// A cost is the time to transfer so many bytes, over the frames of a typical stream.
const (
	typicalFrames = 1000
	forbidden     = 1 << 55
)

func cost(edge *Edge) int64 {
	switch {
	case edge.Format.Media == frame.Audio:
		return 0
	case edge.Motion.IsOneFrame():
		return lavfi.PictureBytes(edge.Format)
	default:
		return lavfi.PictureBytes(edge.Format) * typicalFrames
	}
}

// place puts each step on the host or the GPU, so that transfers plus the CPU's work cost least.
// That is a minimum cut between the two; a step that would do as well on either stays on the host.
func (b *builder) place(placement Placement, memory frame.Memory) {
	const gpu, host = 0, 1
	b.confineTo(memory, placement)
	vertex := map[*Step]int{}
	for i, step := range b.Steps {
		vertex[step] = 2 + i
	}
	cut := newNetwork(2 + len(b.Steps))
	for _, step := range b.Steps {
		switch {
		case !step.movable && step.Memory != frame.Host, placement == OnGPU && step.movable && step.isNativeFilter() && !step.sparesUploads():
			cut.join(gpu, vertex[step], forbidden)
		case !step.movable, placement == OnCPU && step.Kind != Split:
			cut.join(host, vertex[step], forbidden)
		default:
			cut.join(gpu, vertex[step], int64(step.Traits.Work*float64(step.workload())))
			cut.join(host, vertex[step], step.uploadsWithin())
		}
		for _, edge := range step.In {
			from, to, weight := vertex[edge.From], vertex[step], edge.transferCost()
			if edge.leavesOnHost() {
				from = host
			}
			if edge.arrivesOnHost() {
				to = host
			}
			if edge.From.Memory == frame.CUDATexture {
				weight = forbidden
			}
			cut.join(from, to, weight)
		}
	}
	onGPU := cut.smallestSide(gpu, host)
	for _, step := range b.Steps {
		if step.movable {
			step.settle(onGPU[vertex[step]], placement, memory)
		}
	}
	b.shareTransfers()
	b.insertTransfers()
}

// isNativeFilter reports whether the step runs a native filter of the graph, not only conversions.
func (s *Step) isNativeFilter() bool { return s.Kind == Native && len(s.Parts) > 0 }

// sparesUploads reports whether the step is a hash that leads to another native filter. Frames from
// the host are then hashed there even if the GPU is demanded, so that only their changed bands go up.
func (s *Step) sparesUploads() bool { return s.Traits.FindsBands && s.Out[0].To.isNativeFilter() }

// workload returns the cost of transferring the frames that the step's work is measured by.
func (s *Step) workload() int64 {
	if len(s.In) == 0 {
		return cost(s.Out[0])
	}
	return cost(s.In[s.Driver])
}

func (s *Step) settle(onGPU bool, placement Placement, memory frame.Memory) {
	s.Memory = frame.Host
	if onGPU {
		s.Memory = memory
	}
	if onGPU && s.Kind == Libav {
		s.Reasons = append(s.Reasons, s.explainPassing()...)
	}
	if onGPU && s.conversion() == conversion.Relabel { // there a frame's format belongs to its pool
		s.convertBy(conversion.Repack, s.Out[0].Stream)
	}
	switch {
	case !s.isNativeFilter() || placement == OnCPU:
	case !onGPU && s.Traits.FindsBands:
		s.Reasons = append(s.Reasons, "frames are hashed where they are, so that only changed bands need an upload")
	case placement == OnGPU:
		s.Reasons = append(s.Reasons, gpuNames[memory]+" was demanded")
	case onGPU:
		s.Reasons = append(s.Reasons, "the GPU saves a transfer, or more work than one costs")
	default:
		s.Reasons = append(s.Reasons, "its work on the CPU costs less than a trip to the GPU")
	}
}

// memories returns where the frames are at the two ends of an edge.
func (e *Edge) memories() (from, to frame.Memory) {
	if !e.leavesOnHost() {
		from = e.From.Memory
	}
	if !e.arrivesOnHost() {
		to = e.To.Memory
	}
	return from, to
}

// isApart reports whether the ends of an edge are on different sides.
func (e *Edge) isApart() bool {
	from, to := e.memories()
	return (from == frame.Host) != (to == frame.Host)
}

// shareTransfers gives a split a second one on the other side, where several branches would cross.
func (b *builder) shareTransfers() {
	for i := 0; i < len(b.Steps); i++ {
		near := b.Steps[i]
		crossing := slices.DeleteFunc(slices.Clone(near.Out), func(e *Edge) bool { return !e.isApart() })
		if near.Kind != Split || len(crossing) < 2 {
			continue
		}
		far := &Step{Kind: Split, Name: near.Name, Inserted: true, Out: crossing}
		_, far.Memory = crossing[0].memories()
		far.Reasons, far.In = []string{"these branches share one transfer"}, []*Edge{{Stream: near.In[0].Stream, From: near, To: far, pad: near.In[0].pad}}
		near.Out = append(slices.DeleteFunc(near.Out, (*Edge).isApart), far.In[0])
		for _, edge := range crossing {
			edge.From = far
		}
		b.Steps = slices.Insert(b.Steps, i+1, far)
	}
}

// insertTransfers gives every edge its Memory, and a transfer where its ends are apart.
func (b *builder) insertTransfers() {
	placed := b.Steps
	b.Steps = nil
	for _, step := range placed {
		for i, edge := range step.In {
			from, to := edge.memories()
			edge.Format.Memory = from
			if !edge.isApart() {
				continue
			}
			out := edge.Stream
			out.Format.Memory = to
			name, reason := "upload", step.Name+" is on the GPU"
			if to == frame.Host {
				name, reason = "download", step.Name+" is on the host"
			}
			if to != step.Memory {
				reason = "the pixels of this stream are read in " + step.Name
			}
			if edge.Motion.IsOneFrame() {
				reason += "; a still picture is moved once"
			}
			moved := b.insertConversion(conversion.Transfer, edge, out, reason)
			moved.From.Name, moved.From.Memory = name, to
			step.In[i], moved.To = moved, step
		}
		b.Steps = append(b.Steps, step)
	}
}
