package ptx

import "strconv"

// Kind is how the bits of a value are read.
type Kind byte

// Each kind is the letter that starts the names of its types.
const (
	Untyped   Kind = 'b'
	Unsigned  Kind = 'u'
	Signed    Kind = 's'
	Floating  Kind = 'f'
	Predicate Kind = 'p'
)

// Type is a fundamental type.
type Type struct {
	Kind Kind
	Bits int
}

// The types that the parser knows.
var (
	B8   = Type{Untyped, 8}
	B16  = Type{Untyped, 16}
	B32  = Type{Untyped, 32}
	B64  = Type{Untyped, 64}
	U8   = Type{Unsigned, 8}
	U16  = Type{Unsigned, 16}
	U32  = Type{Unsigned, 32}
	U64  = Type{Unsigned, 64}
	S8   = Type{Signed, 8}
	S16  = Type{Signed, 16}
	S32  = Type{Signed, 32}
	S64  = Type{Signed, 64}
	F32  = Type{Floating, 32}
	F64  = Type{Floating, 64}
	Pred = Type{Predicate, 1}
)

// TypeNamed returns the type that String gives that name.
func TypeNamed(name string) (Type, bool) {
	for _, t := range []Type{B8, B16, B32, B64, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64, Pred} {
		if t.String() == name {
			return t, true
		}
	}
	return Type{}, false
}

// String returns the type's name without its dot, such as "u32".
func (t Type) String() string {
	if t == Pred {
		return "pred"
	}
	return string(t.Kind) + strconv.Itoa(t.Bits)
}

// Bytes returns the size of a value in memory.
func (t Type) Bytes() int { return t.Bits / 8 }
