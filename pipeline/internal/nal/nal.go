// Package nal reads the units of H.264 and HEVC in Annex B form.
package nal

import (
	"bytes"
	"iter"
)

// StartCode stands before each unit, perhaps after another zero.
const StartCode = "\x00\x00\x01"

// HasStartCode reports whether data begins with one.
func HasStartCode(data []byte) bool {
	return bytes.HasPrefix(data, []byte(StartCode)) || bytes.HasPrefix(data, []byte("\x00"+StartCode))
}

// Units splits data. No unit is empty.
func Units(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		_, data, _ := bytes.Cut(data, []byte(StartCode))
		for unit := range bytes.SplitSeq(data, []byte(StartCode)) {
			if unit = bytes.TrimRight(unit, "\x00"); len(unit) > 0 && !yield(unit) {
				return
			}
		}
	}
}

// Role is what a unit is for.
type Role int

// The roles that callers tell apart.
const (
	Other Role = iota
	Slice
	Delimiter
	SequenceSet
	OtherSet
)

// Syntax tells the role of a unit of one codec.
type Syntax func(unit []byte) Role

// SyntaxOf returns nil for other codecs, and for a stream whose header is in MP4's form.
func SyntaxOf(codec string, header []byte) Syntax {
	if len(header) > 0 && !HasStartCode(header) {
		return nil
	}
	return map[string]Syntax{"h264": roleInH264, "hevc": roleInHEVC}[codec]
}

// Has reports whether some unit of data has a role.
func (roleOf Syntax) Has(data []byte, role Role) bool {
	for unit := range Units(data) {
		if roleOf(unit) == role {
			return true
		}
	}
	return false
}

// StartsAfresh reports whether a picture can follow any other stream, which not every keyframe can. It is true of other codecs and forms.
func StartsAfresh(codec string, data []byte) bool {
	roleOf := SyntaxOf(codec, data)
	if roleOf == nil {
		return true
	}
	for unit := range Units(data) {
		if roleOf(unit) == Slice {
			return codec == "h264" && unit[0]&0x1F == 5 || codec == "hevc" && unit[0]>>1 >= 16 && unit[0]>>1 <= 20 // IDR, or BLA
		}
	}
	return false
}

func roleInH264(unit []byte) Role {
	if kind := unit[0] & 0x1F; kind > 5 {
		return map[byte]Role{7: SequenceSet, 8: OtherSet, 9: Delimiter}[kind]
	}
	return Slice
}

func roleInHEVC(unit []byte) Role {
	if kind := unit[0] >> 1; kind > 31 {
		return map[byte]Role{32: OtherSet, 33: SequenceSet, 34: OtherSet, 35: Delimiter}[kind]
	}
	return Slice
}

// Gatherer joins the units that come without a picture, such as parameter sets, to the picture that they belong to.
type Gatherer struct {
	RoleOf Syntax
	prefix []byte
}

// Gather returns a picture with what has come for it, or nothing.
func (g *Gatherer) Gather(data []byte) []byte {
	const longestPrefix = 1 << 20
	if !g.RoleOf.Has(data, Slice) {
		if len(g.prefix) > longestPrefix {
			g.prefix = nil // the pictures have stopped, and the sender goes on repeating itself
		}
		g.prefix = append(g.prefix, data...)
		return nil
	}
	if g.IsWaiting() {
		data, g.prefix = append(g.prefix, data...), nil
	}
	return data
}

// IsWaiting reports whether it holds units for the next picture.
func (g *Gatherer) IsWaiting() bool { return len(g.prefix) > 0 }
