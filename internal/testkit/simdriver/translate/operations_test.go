package translate

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/ptx"
)

// example is a line of testdata/operations.txt.
type example struct {
	text   string
	opcode ptx.Opcode
	// These have the result first.
	types types
	bits  []uint64
}

func parseExample(t *testing.T, text string) example {
	question, result, _ := strings.Cut(text, " = ")
	fields := strings.Fields(question)
	e := example{text: text, opcode: ptx.Opcode(fields[0])}
	require.IsType(t, call{}, rules[e.opcode], text)
	e.types = rules[e.opcode].(call).types
	require.Len(t, fields, len(e.types), text)
	for i, value := range append([]string{result}, fields[1:]...) {
		e.bits = append(e.bits, parseBits(t, value, e.types[i]))
	}
	return e
}

func parseBits(t *testing.T, text string, of ptx.Type) uint64 {
	if of.Kind == ptx.Floating {
		value, err := strconv.ParseFloat(text, of.Bits)
		require.NoError(t, err)
		if of == ptx.F32 {
			return uint64(math.Float32bits(float32(value)))
		}
		return math.Float64bits(value)
	}
	magnitude, negative := strings.CutPrefix(text, "-")
	value, err := strconv.ParseUint(magnitude, 0, 64)
	require.NoError(t, err)
	if negative {
		value = -value
	}
	return value & (1<<storage(of).Bits - 1)
}

func isNaN(bits uint64, of ptx.Type) bool {
	return of == ptx.F32 && math.IsNaN(float64(math.Float32frombits(uint32(bits)))) ||
		of == ptx.F64 && math.IsNaN(math.Float64frombits(bits))
}

// storage is the type of the register that holds a value on its way from memory or to it.
func storage(of ptx.Type) ptx.Type {
	if of.Kind == ptx.Floating {
		return of
	}
	return ptx.Type{Kind: ptx.Untyped, Bits: max(of.Bits, 16)}
}

// A source puts an operand's bits in a register. They are also in memory, at the offset.
type source func(register string, of ptx.Type, bits uint64, offset int) string

// Constants go through the host compiler's folding, and loads through the host's instructions.
var sources = map[string]source{
	"loaded": func(register string, of ptx.Type, _ uint64, offset int) string {
		return fmt.Sprintf("ld.global.%s %s, [memory+%d];", of, register, offset)
	},
	"constant": func(register string, of ptx.Type, bits uint64, _ int) string {
		format := map[ptx.Type]string{ptx.F32: "0f%08X", ptx.F64: "0d%016X"}[of]
		if format == "" {
			format = "%#x"
		}
		return fmt.Sprintf("mov.%s %s, "+format+";", of, register, bits)
	},
}

// statements computes the example, whose words start at the offset, into its first word.
func (e example) statements(fill source, offset int) string {
	var before, after strings.Builder
	var operands []string
	for i, of := range e.types {
		stored := fmt.Sprintf("%%%s_%d", storage(of), i)
		operand := stored
		if of == ptx.Pred {
			operand = fmt.Sprintf("%%pred_%d", i)
		}
		operands = append(operands, operand)
		if i == 0 {
			if of == ptx.Pred {
				fmt.Fprintf(&after, "selp.b16 %s, 1, 0, %s;", stored, operand)
			}
			fmt.Fprintf(&after, "st.global.%s [memory+%d], %s;", storage(of), offset, stored)
			continue
		}
		before.WriteString(fill(stored, storage(of), e.bits[i], offset+8*i))
		if of == ptx.Pred {
			fmt.Fprintf(&before, "setp.ne.b16 %s, %s, 0;", operand, stored)
		}
	}
	return fmt.Sprintf("%s %s %s; %s\n", &before, e.opcode, strings.Join(operands, ", "), &after)
}

func checkExamples(t *testing.T, examples []example) {
	for name, fill := range sources {
		t.Run(name, func(t *testing.T) {
			var statements strings.Builder
			var words []uint64
			for _, e := range examples {
				statements.WriteString(e.statements(fill, 8*len(words)))
				wrong := e.bits[0] ^ (1<<storage(e.types[0]).Bits - 1)
				words = append(append(words, wrong), e.bits[1:]...)
			}
			words = execute(t, statements.String(), one, one, words)
			for _, e := range examples {
				if !isNaN(e.bits[0], e.types[0]) || !isNaN(words[0], e.types[0]) {
					assert.Equal(t, e.bits[0], words[0], e.text)
				}
				words = words[len(e.bits):]
			}
		})
	}
}

func listedExamples(t *testing.T) (examples []example) {
	text, err := os.ReadFile("testdata/operations.txt")
	require.NoError(t, err)
	for line := range strings.SplitSeq(string(text), "\n") {
		if line != "" && !strings.HasPrefix(line, "#") {
			examples = append(examples, parseExample(t, line))
		}
	}
	return examples
}

func TestOperationsGiveWhatTheISADefines(t *testing.T) { checkExamples(t, listedExamples(t)) }

func floatComparisons(t *testing.T) (examples []example) {
	pairs := []string{"-1 0", "-0 0", "Inf 1", "NaN 1", "1 NaN"}
	for name, results := range map[string]string{
		"eq": "01000", "ne": "10100", "lt": "10000", "le": "11000", "gt": "00100", "ge": "01100", "num": "11100",
		"equ": "01011", "neu": "10111", "ltu": "10011", "leu": "11011", "gtu": "00111", "geu": "01111", "nan": "00011",
	} {
		for i, pair := range pairs {
			for _, suffix := range floats {
				examples = append(examples, parseExample(t, fmt.Sprintf("setp.%s.%s %s = %c", name, suffix, pair, results[i])))
			}
		}
	}
	return examples
}

func TestFloatsCompareAsTheirOrderSays(t *testing.T) { checkExamples(t, floatComparisons(t)) }

func TestEveryFunctionOfTheRuntimeHasAnExample(t *testing.T) {
	functionOf := func(r rule) string {
		c, _ := r.(call)
		function, _, _ := strings.Cut(c.function, "<")
		return function
	}
	tested := []string{"", "shfl_sync_idx", "shfl_sync_up", "shfl_sync_down", "shfl_sync_bfly"} // those need a whole warp
	for _, e := range slices.Concat(listedExamples(t), floatComparisons(t)) {
		tested = append(tested, functionOf(rules[e.opcode]))
	}
	for opcode, r := range rules {
		assert.True(t, slices.Contains(tested, functionOf(r)), opcode)
	}
}

// A template is checked only for the types that it is used with.
func TestEveryOperationCompilesForEachOfItsTypes(t *testing.T) {
	var statements strings.Builder
	for opcode, r := range rules {
		if c, isCall := r.(call); isCall {
			statements.WriteString(example{opcode: opcode, types: c.types, bits: make([]uint64, len(c.types))}.statements(sources["loaded"], 0))
		}
	}
	assert.Equal(t, []uint64{7}, execute(t, "st.global.u64 [memory], 7; ret;\n"+statements.String(), one, one, []uint64{0}))
}
