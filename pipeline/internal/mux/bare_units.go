package mux

import (
	"bytes"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// unitRole is what a NAL unit is for.
type unitRole int

const (
	otherUnit unitRole = iota
	sliceUnit
	delimiterUnit
	sequenceSetUnit
	otherSetUnit
)

func roleInH264(unit []byte) unitRole {
	if kind := unit[0] & 0x1F; kind > 5 {
		return map[byte]unitRole{7: sequenceSetUnit, 8: otherSetUnit, 9: delimiterUnit}[kind]
	}
	return sliceUnit
}

func roleInHEVC(unit []byte) unitRole {
	if kind := unit[0] >> 1; kind > 31 {
		return map[byte]unitRole{32: otherSetUnit, 33: sequenceSetUnit, 34: otherSetUnit, 35: delimiterUnit}[kind]
	}
	return sliceUnit
}

// annexB makes one packet of each picture of H.264 or HEVC, with the parameter sets before each keyframe. Senders
// may give those apart, or only once, and a segment or a broadcast would then not play from its keyframes.
type annexB struct {
	roleOf func(unit []byte) unitRole
	// prefix has the units that have come without a picture, and belong to the next.
	prefix []byte
	// sets are those since the latest sequence parameter set, and hasOwn says that this came with the latest picture.
	sets   [][]byte
	hasOwn bool
}

// newAnnexB returns nil for other codecs, and for packets in MP4's form.
func newAnnexB(stream av.Contents) *annexB {
	roleOf := map[string]func([]byte) unitRole{"h264": roleInH264, "hevc": roleInHEVC}[stream.Codec.String()]
	if roleOf == nil || len(stream.Header) > 0 && !hasStartCode(stream.Header) {
		return nil
	}
	a := &annexB{roleOf: roleOf}
	a.noteSets(slices.Collect(nalUnits(stream.Header)))
	return a
}

func hasStartCode(data []byte) bool {
	return bytes.HasPrefix(data, startCode) || bytes.HasPrefix(data, append([]byte{0}, startCode...))
}

func (a *annexB) has(units [][]byte, role unitRole) bool {
	return slices.ContainsFunc(units, func(unit []byte) bool { return a.roleOf(unit) == role })
}

// gather returns a picture with what has come for it, or nothing.
func (a *annexB) gather(data []byte) ([]byte, error) {
	const longestPrefix = 1 << 20
	if !hasStartCode(data) {
		return nil, stage.Invalid("H.264 and HEVC must be in Annex B form, with a start code before each unit")
	}
	units := slices.Collect(nalUnits(data))
	if !a.has(units, sliceUnit) {
		if len(a.prefix) > longestPrefix {
			a.prefix = nil // the pictures have stopped, and the sender goes on repeating itself
		}
		a.prefix = append(a.prefix, data...)
		return nil, nil
	}
	if len(a.prefix) > 0 {
		data, a.prefix = append(a.prefix, data...), nil
		units = slices.Collect(nalUnits(data))
	}
	a.noteSets(units)
	return data, nil
}

func (a *annexB) noteSets(units [][]byte) {
	const most = 256
	if a.hasOwn = a.has(units, sequenceSetUnit); a.hasOwn {
		a.sets = nil
	}
	for _, unit := range units {
		if role := a.roleOf(unit); (role == sequenceSetUnit || role == otherSetUnit) && len(a.sets) < most {
			a.sets = append(slices.DeleteFunc(a.sets, func(set []byte) bool { return bytes.Equal(set, unit) }), bytes.Clone(unit))
		}
	}
}

// withSets is for a keyframe that gather has just returned.
func (a *annexB) withSets(keyframe []byte) (data []byte) {
	if a.hasOwn {
		return keyframe
	}
	units, place := slices.Collect(nalUnits(keyframe)), 0
	if a.roleOf(units[0]) == delimiterUnit {
		place = 1
	}
	for _, unit := range slices.Insert(units, place, a.sets...) {
		data = append(append(append(data, 0), startCode...), unit...)
	}
	return data
}
