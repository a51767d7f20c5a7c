// Package ptx parses the part of NVIDIA's PTX that compilers write for plain kernels, and describes their
// launches. It knows the syntax and resolves names. What the instructions mean is left to the translators, of
// which one writes OpenCL C and the other the simulated driver's C++.
package ptx

// Module is a parsed PTX file.
type Module struct {
	Digest  Digest
	Entries []Entry
}

// Signature is what a launch must know of a kernel.
type Signature struct {
	Name       string
	Parameters []*Variable
	// Cooperative is set if the threads may wait for each other, at a barrier or a shuffle.
	Cooperative bool
}

// Entry is a kernel.
type Entry struct {
	Signature
	Blocks []Block
}

// Block is a basic block: a thread that runs its first instruction runs them all.
type Block struct {
	// Label is empty if the block is reached only from the one before it.
	Label        Label
	Instructions []Instruction
}

// Opcode is an instruction's name with all its suffixes, such as "mad.lo.s32".
type Opcode string

// Instruction is one statement of a kernel.
type Instruction struct {
	Line int
	// Guard is nil if the instruction always runs.
	Guard    *Guard
	Opcode   Opcode
	Operands []Operand
}

// Guard is the "@p" or "@!p" before an instruction.
type Guard struct {
	Predicate Register
	Negated   bool
}

// Space is a state space.
type Space string

// The spaces that the parser knows. A variable is in Param or Shared.
const (
	Param  Space = "param"
	Shared Space = "shared"
	Global Space = "global"
)

// Operand is one of the types below.
type Operand interface{ operand() }

// Register is a declared register.
type Register struct {
	Name string
	// Scope tells apart registers of one name in different pairs of braces.
	Scope int
	Type  Type
}

// Special is a name that starts with % and is not declared, such as %tid.x.
type Special string

// Label is any other name that is not declared.
type Label string

// WarpSize is the one such name that stands for a constant.
const WarpSize Label = "WARP_SZ"

// Variable is a parameter or a variable in shared memory. As an operand it stands for its address.
type Variable struct {
	Name        string
	Space       Space
	Size, Align int
}

// Integer is a constant in two's complement.
type Integer uint64

// Float is a constant given by its bits. Type is F32 or F64.
type Float struct {
	Bits uint64
	Type Type
}

// Vector is "{a, b}".
type Vector []Operand

// Address is "[base+offset]".
type Address struct {
	Base   Operand
	Offset Integer
}

// Texel is "[texture, {x, y}]".
type Texel struct {
	Texture     Operand
	Coordinates Vector
}

func (Register) operand()  {}
func (Special) operand()   {}
func (Label) operand()     {}
func (*Variable) operand() {}
func (Integer) operand()   {}
func (Float) operand()     {}
func (Vector) operand()    {}
func (Address) operand()   {}
func (Texel) operand()     {}
