// Package clsource translates gofilter's PTX to OpenCL C, so that every GPU runs the same kernels.
//
// Their walks over a picture are C++, which OpenCL drivers do not compile. PTX is what is left of that once
// the templates are gone: a register becomes a variable, and an instruction a statement. An instruction that is not known is an error.
//
// Three things have no plain counterpart:
//
//   - OpenCL 1.2 has no addresses. For each address in its arguments a kernel takes a buffer, and the
//     address itself is given as an offset into that.
//   - It has no warps. A shuffle goes through local memory, between two barriers.
//   - Its arguments are values, which are few and which a thread may have to copy. Parameters that are many, or that a
//     kernel indexes, come in a constant buffer.
package clsource

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Prelude has the functions that the kernels call.
//
//go:embed prelude.cl
var Prelude string

// Name is that of every translated kernel, since a program has only one.
const Name = "translated"

const (
	warpSize = 32
	// mostBytesByValue is about what a GPU keeps in registers.
	mostBytesByValue = 256
	pointerBytes     = 8
	// mostThreads is the largest block in which a kernel may shuffle.
	mostThreads = 256
)

// Kernel is one entry in OpenCL C. It takes its block of parameters, and a buffer for each of Addresses.
type Kernel struct {
	Source string
	// Offsets are those of the parameters in their block, which has Size bytes.
	Offsets []int
	Size    int
	// Addresses are the offsets in that block of the fields that point to device memory.
	Addresses []int
	// InBuffer says that the block is passed in a buffer, and not by value.
	InBuffer bool
	// LocalBytes is the local memory that it needs.
	LocalBytes int
}

// Translate returns the kernel for a launch. Of the arguments, only their sizes and the places of their addresses count.
func Translate(launch ptx.Launch) (*Kernel, error) {
	entry, err := ptx.ParseEntry(launch.PTX, launch.Entry)
	if err != nil {
		return nil, err
	}
	t, arguments := newTranslator(entry), launch.Arguments
	if len(arguments) != len(entry.Parameters) {
		return nil, fmt.Errorf("the kernel takes %d arguments, not %d", len(entry.Parameters), len(arguments))
	}
	k := &Kernel{}
	for i, parameter := range entry.Parameters {
		if len(arguments[i].Bytes) != parameter.Size {
			return nil, fmt.Errorf("argument %d has %d bytes, but the kernel takes %d", i+1, len(arguments[i].Bytes), parameter.Size)
		}
		offset := t.parameters.OffsetOf(parameter)
		k.Offsets = append(k.Offsets, offset)
		for _, field := range arguments[i].Addresses {
			k.Addresses = append(k.Addresses, offset+field)
		}
	}
	k.Size = (t.parameters.Size + pointerBytes - 1) / pointerBytes * pointerBytes
	k.InBuffer = k.Size > mostBytesByValue || t.indexesParameters()
	body, err := t.body(k.InBuffer)
	if err != nil {
		return nil, err
	}
	k.LocalBytes = t.shared.Size
	k.Source = Prelude + k.head() + t.declarations() + body + "}\n"
	return k, nil
}

func (k *Kernel) head() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\ntypedef struct { ulong words[%d]; } Parameters;\n", k.Size/pointerBytes)
	first, space, start := "const Parameters parameters", "__private", "&parameters"
	if k.InBuffer {
		first, space, start = "__constant uchar *given", "__constant", "parameters"
	}
	fmt.Fprintf(&text, "#define PARAMETER(type, at) (*(const %[1]s type *)((const %[1]s uchar *)%s + (at)))\n", space, start)
	// The offset is nearly always a constant, which leaves one term.
	signature, choice := []string{first}, ""
	for _, at := range k.Addresses {
		signature = append(signature, fmt.Sprintf("__global uchar *buffer%d", at))
		choice += fmt.Sprintf("((at) == %[1]d ? (ulong)buffer%[1]d : 0) | ", at)
	}
	fmt.Fprintf(&text, "#define BUFFER_FOR(at) (%s0)\n\n", choice)
	fmt.Fprintf(&text, "__kernel void %s(%s) {\n", Name, strings.Join(signature, ", "))
	if k.InBuffer {
		text.WriteString("    __constant uchar *parameters;\n")
	}
	return text.String()
}
