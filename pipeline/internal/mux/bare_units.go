package mux

import (
	"bytes"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// annexB makes one packet of each picture of H.264 or HEVC, with the parameter sets before each keyframe. Senders
// may give those apart, or only once, and a segment or a broadcast would then not play from its keyframes.
type annexB struct {
	nal.Gatherer
	// sets are those since the latest sequence parameter set, and hasOwn says that this came with the latest picture.
	sets   [][]byte
	hasOwn bool
}

// newAnnexB returns nil for other codecs, and for packets in MP4's form.
func newAnnexB(stream av.Contents) *annexB {
	a := &annexB{Gatherer: nal.Gatherer{RoleOf: nal.SyntaxOf(stream.Codec.String(), stream.Header)}}
	if a.RoleOf == nil {
		return nil
	}
	a.noteSets(stream.Header)
	return a
}

// gather returns a picture with what has come for it, or nothing.
func (a *annexB) gather(data []byte) ([]byte, error) {
	if !nal.HasStartCode(data) {
		return nil, stage.Invalid("H.264 and HEVC must be in Annex B form, with a start code before each unit")
	}
	if data = a.Gather(data); data != nil {
		a.noteSets(data)
	}
	return data, nil
}

func (a *annexB) noteSets(data []byte) {
	const most = 256
	if a.hasOwn = a.RoleOf.Has(data, nal.SequenceSet); a.hasOwn {
		a.sets = nil
	}
	for unit := range nal.Units(data) {
		if role := a.RoleOf(unit); (role == nal.SequenceSet || role == nal.OtherSet) && len(a.sets) < most {
			a.sets = append(slices.DeleteFunc(a.sets, func(set []byte) bool { return bytes.Equal(set, unit) }), bytes.Clone(unit))
		}
	}
}

// withSets is for a keyframe that gather has just returned.
func (a *annexB) withSets(keyframe []byte) (data []byte) {
	if a.hasOwn {
		return keyframe
	}
	units, place := slices.Collect(nal.Units(keyframe)), 0
	if a.RoleOf(units[0]) == nal.Delimiter {
		place = 1
	}
	for _, unit := range slices.Insert(units, place, a.sets...) {
		data = append(append(append(data, 0), nal.StartCode...), unit...)
	}
	return data
}
