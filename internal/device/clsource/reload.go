package clsource

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// PTX loads most parameters once, outside any loop, since NVIDIA's compiler reads them again wherever they are used. AMD's would
// keep them all in scalar registers, and run out. So where the parameters are in a buffer, each basic block loads those that it
// uses, and makes again the comparisons that depend on nothing else.

// isOfParameters reports whether an operand is a register that can be made again from them at any of its uses.
func (t *translator) isOfParameters(operand ptx.Operand) bool {
	register, _ := operand.(ptx.Register)
	definition := t.definitions[register]
	switch {
	case definition == nil:
		return false
	case readsParameters(*definition):
		return !slices.ContainsFunc(elementsOf(definition.Operands[0]), t.varies) && !t.varies(definition.Operands[1])
	case strings.HasPrefix(string(definition.Opcode), "setp"):
		_, isConstant := definition.Operands[2].(ptx.Integer)
		return isConstant && t.isOfParameters(definition.Operands[1])
	default:
		return false
	}
}

func readsParameters(i ptx.Instruction) bool { return strings.HasPrefix(string(i.Opcode), "ld.param") }

// varies reports whether an operand is, or is an address in, a register that several instructions write.
func (t *translator) varies(operand ptx.Operand) bool {
	if address, isAddress := operand.(ptx.Address); isAddress {
		operand = address.Base
	}
	register, isRegister := operand.(ptx.Register)
	return isRegister && t.definitions[register] == nil
}

// withReloads returns the instructions of a block, with those put in that make what it takes from the parameters.
func (t *translator) withReloads(block ptx.Block) (instructions []ptx.Instruction) {
	made := map[*ptx.Instruction]bool{}
	var add func(*ptx.Instruction)
	add = func(instruction *ptx.Instruction) {
		made[instruction] = true
		for _, register := range registersOf(*instruction) {
			if definition := t.definitions[register]; !made[definition] && t.isOfParameters(register) {
				add(definition)
			}
		}
		instructions = append(instructions, *instruction)
	}
	for i := range block.Instructions {
		add(&block.Instructions[i])
	}
	return instructions
}

func registersOf(instruction ptx.Instruction) (registers []ptx.Register) {
	if instruction.Guard != nil {
		registers = append(registers, instruction.Guard.Predicate)
	}
	for _, operand := range instruction.Operands {
		if address, isAddress := operand.(ptx.Address); isAddress {
			operand = address.Base
		}
		for _, element := range elementsOf(operand) {
			if register, isRegister := element.(ptx.Register); isRegister {
				registers = append(registers, register)
			}
		}
	}
	return registers
}

// indexesParameters reports whether the entry reads any at an offset that it computes.
func (t *translator) indexesParameters() bool {
	isIndexed := func(i ptx.Instruction) bool {
		if !readsParameters(i) {
			return false
		}
		address, _ := i.Operands[1].(ptx.Address)
		_, isFixed := t.origin(address.Base).(*ptx.Variable)
		return !isFixed
	}
	return slices.ContainsFunc(t.entry.Blocks, func(b ptx.Block) bool { return slices.ContainsFunc(b.Instructions, isIndexed) })
}
