package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops/fusion"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// stir changes luma by an amount and by the frame's number, in a way in which the order of two matters.
// It fuses with other stirs, and with a conversion before them.
type stir struct {
	amount int
	// members is nil unless the filter is fused.
	members []fusion.Member
}

var stirDefinition = []filter.Definition{{Name: "stir", New: func() filter.Filter { return &stir{} }}}

const unfusableAmount = 255

func (s *stir) Options() []filter.Option {
	return []filter.Option{filter.Int(&s.amount, "amount", 0, 255, "").Changeable()}
}

func (*stir) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{frame.YUV420P}}}, Enable: true, Bands: true}
}

func (*stir) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func membersOf(member fusion.Member) []fusion.Member {
	if s, is := member.Filter.(*stir); is && s.members != nil {
		return s.members
	}
	return []fusion.Member{member}
}

func (s *stir) Fuse(pair fusion.Pair) (filter.Filter, string) {
	if pair.Consumer.Filter != s || s.amount == unfusableAmount || pair.Feeder.Filter.Traits().FindsBands {
		return nil, ""
	}
	return &stir{members: slices.Concat(membersOf(pair.Feeder), membersOf(pair.Consumer))}, "the test can see it"
}

type stirrer struct {
	filter *stir
	// conversion is that of the first member, or nil.
	conversion filter.Processor
}

func (s *stir) Open(setup filter.Setup) (_ filter.Processor, err error) {
	p, first := &stirrer{filter: s}, membersOf(fusion.Member{Filter: s})[0]
	if _, isStir := first.Filter.(*stir); !isStir {
		p.conversion, err = first.Filter.Open(setup)
	}
	return p, err
}

func (p *stirrer) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*stir); is {
		p.filter = changed
	}
	source := in.Frames[0]
	if p.conversion != nil {
		if err := p.conversion.Process(in, func(f *frame.Frame) { source = f }); err != nil {
			return err
		}
		defer source.Release()
	}
	result, err := frame.New(source.Format())
	if err != nil {
		return err
	}
	for plane := range source.Planes() {
		for y := range source.Plane(plane).Rows {
			copy(result.Plane(plane).Row(y), source.Plane(plane).Row(y))
		}
	}
	for _, member := range membersOf(fusion.Member{Filter: p.filter, Disabled: in.Disabled}) {
		if s, is := member.Filter.(*stir); is && !member.Disabled {
			corner := &result.Plane(0).Row(0)[0]
			*corner = *corner*3 + byte(s.amount) + byte(in.Number)
		}
	}
	err = result.CopyProperties(source)
	result.SetBands(source.Bands())
	emit(result)
	return err
}

func (*stirrer) Flush(filter.Emit) error { return nil }

func (p *stirrer) Close() error {
	if p.conversion == nil {
		return nil
	}
	return p.conversion.Close()
}

func TestEachMemberOfAFusedChainHasItsOwnOptionsAndEnable(t *testing.T) {
	const text = "stir@a=1:enable='mod(n,2)',stir@b=2,stir@c=3:enable='lt(t,0.45)',stir@d=4"
	clip := gt.Source(t, "testsrc2=s=64x48:r=10:d=0.8,format=nv12")
	run := func(config graph.Config) *session {
		s := start(t, gt.Job{Graph: text, Extra: stirDefinition, Inputs: []gt.Clip{clip}, Config: config})
		s.take(2)
		require.NoError(t, s.SetOptions("stir@b", graph.Set("amount", 20)))
		require.NoError(t, s.SetOptions("stir@d", graph.Set("amount", 40)))
		s.take(2)
		require.NoError(t, s.SetOptions("stir@b", graph.Set("enable", "eq(n,6)")))
		s.take(4)
		return s
	}
	fused, apart := run(graph.Config{}), run(graph.Config{NoFuse: true})
	assert.EqualValues(t, 8, fused.statsOf("repack+stir@a+stir@b+stir@c+stir@d").Frames)
	assert.EqualValues(t, 8, apart.statsOf("stir@b").Frames)
	assert.Equal(t, apart.out.Digest(), fused.out.Digest())
}

func TestOptionsThatAFusedStepCannotTakeAreRefused(t *testing.T) {
	job := gt.Job{Graph: "stir,stir@last", Extra: stirDefinition, Inputs: []gt.Clip{pattern(t, 1)}}
	s := start(t, job)
	assert.ErrorContains(t, s.SetOptions("stir@last", graph.Set("amount", unfusableAmount)), "do not suit the step stir+stir@last")
	s.take(1)
	assert.Equal(t, job.Run(t).Outputs[0].Digest(), s.out.Digest())
}

func TestSwitchingAFilterOnChangesEveryBand(t *testing.T) {
	screen := gt.Source(t, "testsrc2=s=64x64:r=10:d=0.1,format=yuv420p,loop=3:1,setpts=N")
	for _, text := range []string{"band_hash,stir=enable='gte(n,2)'", "band_hash,stir=enable='gte(n,2)',stir"} {
		var changed []int
		for _, f := range (gt.Job{Graph: text, Extra: stirDefinition, Inputs: []gt.Clip{screen}}).Run(t).Outputs[0].Frames {
			changed = append(changed, len(f.Bands().Changed))
		}
		assert.Equal(t, []int{2, 0, 2, 0}, changed, text)
	}
}
