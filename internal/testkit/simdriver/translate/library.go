// Package translate writes the C++ of a kernel library for the simulated driver. It checks and orders
// the instructions of a PTX module; the headers in ../include/ptx say what each one computes.
package translate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/ptx"
)

// mostSharedBytes is what a card allows a kernel to declare.
const mostSharedBytes = 48 << 10

// Module returns a library that executes the PTX. Whatever the translator does not know is an error.
func Module(text string) (string, error) {
	module, err := ptx.Parse(text)
	if err != nil {
		return "", err
	}
	var code strings.Builder
	var exports []export
	code.WriteString("#include \"ptx/runtime.h\"\n\nnamespace ptx {\n")
	for i, entry := range module.Entries {
		k := newKernel(entry)
		body, err := k.body()
		if err != nil {
			return "", err
		}
		e := export{Signature: entry.Signature, sharedBytes: k.layouts[ptx.Shared].Size, function: fmt.Sprintf("ptx::entry%d", i)}
		if e.sharedBytes > mostSharedBytes {
			return "", fmt.Errorf("%s has %d bytes of shared memory, and the limit is %d", entry.Name, e.sharedBytes, mostSharedBytes)
		}
		for _, block := range entry.Blocks {
			e.blockSizes = append(e.blockSizes, strconv.Itoa(len(block.Instructions)))
		}
		exports = append(exports, e)
		fmt.Fprintf(&code, "\n// %s\nstatic void entry%d(const u8 *parameters) {\n%s}\n", entry.Name, i, body)
	}
	return code.String() + "\n} // namespace ptx\n" + library(module.Digest, exports), nil
}

// HostExports returns a library that runs the module's CUDA source in its place. The source must be
// included before it, and compiling fails if a kernel's parameters differ from those of its entry.
func HostExports(text string) (string, error) {
	signatures, err := ptx.Signatures(text)
	if err != nil {
		return "", err
	}
	var exports []export
	for _, signature := range signatures {
		arguments := []string{signature.Name}
		for _, place := range parameterPlaces(signature) {
			arguments = append(arguments, "sim::At<"+place+">")
		}
		exports = append(exports, export{Signature: signature, function: "sim::run_on_host<" + strings.Join(arguments, ", ") + ">"})
	}
	return "#include \"host_kernel.h\"\n" + library(ptx.DigestOf(text), exports), nil
}

// export is a sim::Kernel of include/kernel_abi.h.
type export struct {
	ptx.Signature
	sharedBytes int
	blockSizes  []string
	function    string
}

func library(digest ptx.Digest, exports []export) string {
	var code strings.Builder
	fmt.Fprintf(&code, "\nextern \"C\" const sim::Library simulated_library = {0x%su, {\n", digest)
	for _, e := range exports {
		var parameters strings.Builder
		for _, place := range parameterPlaces(e.Signature) {
			parameters.WriteString("{" + place + "}, ")
		}
		fmt.Fprintf(&code, "    {%q, {%s}, %t, %d, {%s}, %s},\n",
			e.Name, &parameters, e.Cooperative, e.sharedBytes, strings.Join(e.blockSizes, ", "), e.function)
	}
	return code.String() + "}};\n"
}

// parameterPlaces returns "offset, size" for each parameter.
func parameterPlaces(signature ptx.Signature) (places []string) {
	l := ptx.NewLayout()
	for _, parameter := range signature.Parameters {
		places = append(places, fmt.Sprintf("%d, %d", l.OffsetOf(parameter), parameter.Size))
	}
	return places
}
