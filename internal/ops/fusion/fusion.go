// Package fusion is the contract by which two neighbouring filters become one, so that the picture
// between them is never written. The planner and the engine know no pair of filters, only this.
//
// # Planning
//
// The planner offers each Pair of a filter and the one-input filter that feeds it: first to the consumer
// and then to the feeder, if they are Fusers. The filters that the planner has inserted take part like
// the user's. A fused filter is offered its own neighbours in turn, so a chain of any length can fuse.
// All pairs are offered before placement, and those that remain side by side are offered again after it.
//
// The planner does not offer a feeder that works once on a still picture to a consumer that works on every
// frame, nor one on which the user has set "enable" to a consumer of several inputs.
//
// # The fused filter
//
// It gives the bytes, tags and bands that its members would give apart, and runs on each device on which
// they both do. Its inputs are the consumer's, with the feeder's input in place of the one that it fed. The
// graph calls only its Traits and Open. Work in the Traits is that of all the members.
//
// # Running
//
// The engine evaluates the "enable" of each member. When one turns on or off, or its options change, the
// engine fuses the same pairs again, in the same order, from the members as they are now. The running
// Processor gets the result as Input.Changed, and Input.Disabled is always false. So:
//
//   - Fuse has no side effect, is cheap, and may be called from any goroutine.
//   - For the same pair it returns a filter of the same type. It may refuse new options, which the user
//     is then told, but it never refuses a pair because a member is Disabled.
//   - A member's Filter stays the same value until its own options change. By comparing, a Processor can
//     keep the tables and the state of the expressions of the other members.
//
// Input.Seconds and Input.Number are those of the main input. They hold for every member that lies on it,
// and a member whose parameters depend on them reads them in Process. For that reason, a filter that
// drops or adds frames fuses only with consumers that use neither them nor "enable".
package fusion

import "github.com/gofilter/gofilter/graph/filter"

// Fuser is a filter that can do its work and a neighbour's in one step.
type Fuser interface {
	// Fuse returns the filter that does the work of a pair in which the receiver is one of the two, or nil.
	// why completes the plan's sentence "fused, so that".
	Fuse(Pair) (fused filter.Filter, why string)
}

// Skipping is a fused filter of several inputs that also takes, on each, the pictures that the feeder which it has
// taken in would give. When that stream changes format, the graph can then run the feeder apart, for the new one.
type Skipping interface{ SkipsFeeders() }

// Pair is two neighbouring filters.
type Pair struct {
	Feeder, Consumer Member
	// Input is the input of the consumer that the feeder feeds.
	Input int
	// Placed says that both have been placed on one device. A pair between which a transfer may be best
	// waits for that.
	Placed bool
}

// Member is one filter of a pair. It may be the result of an earlier fusion.
type Member struct {
	Filter filter.Filter
	// Inputs and Output are its streams as if it ran alone. Only Setup tells their Memory.
	Inputs []filter.Stream
	Output filter.Stream
	// Disabled says that its "enable" is false now. It is never set for a fused filter.
	Disabled bool
}

// Fuse offers the pair to its consumer and then to its feeder. It returns nil if neither takes it.
func (p Pair) Fuse() (fused filter.Filter, why string) {
	for _, member := range []Member{p.Consumer, p.Feeder} {
		if fuser, is := member.Filter.(Fuser); is && fused == nil {
			fused, why = fuser.Fuse(p)
		}
	}
	return fused, why
}
