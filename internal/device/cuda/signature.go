package cuda

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// signature is the size of each parameter of a kernel, or nil if that is not known. The driver takes
// arguments on trust: given too few or too small, it reads whatever lies beyond them.
type signature []int

var (
	afterEntry = regexp.MustCompile(`^\s+([\w$]+)\s*\(([^)]*)\)`)
	// As in ".param .u32 name" and ".param .align 8 .b8 name[48]".
	parameter = regexp.MustCompile(`\.param\b[^,]*?\.[bfsu](\d+)\b[^,[]*(?:\[(\d+)\])?`)
)

func signatureOf(ptx, entry string) signature {
	for text := range strings.SplitSeq(ptx, ".entry") {
		heading := afterEntry.FindStringSubmatch(text)
		if heading == nil || heading[1] != entry {
			continue
		}
		sizes := signature{}
		for _, declared := range parameter.FindAllStringSubmatch(heading[2], -1) {
			bits, _ := strconv.Atoi(declared[1])
			elements, _ := strconv.Atoi(cmp.Or(declared[2], "1"))
			sizes = append(sizes, bits/8*elements)
		}
		if len(sizes) == strings.Count(heading[2], ".param") {
			return sizes
		}
	}
	return nil
}

func (s signature) check(arguments []ptx.Argument) error {
	if s != nil && len(arguments) != len(s) {
		return fmt.Errorf("the kernel takes %d arguments, not %d", len(s), len(arguments))
	}
	for i, size := range s {
		if len(arguments[i].Bytes) != size {
			return fmt.Errorf("argument %d has %d bytes, but the kernel takes %d", i+1, len(arguments[i].Bytes), size)
		}
	}
	return nil
}
