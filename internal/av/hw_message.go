package av

import "regexp"

// As in "cu->cuMemAlloc(&data, size) failed -> CUDA_ERROR_OUT_OF_MEMORY: out of memory".
var failedDriverCall = regexp.MustCompile(`^(?:\w+->)*(cu\w+)\(.*\) failed -> (\w+): (.*)$`)

// withoutQuotedCall takes libav's C out of a message about the CUDA driver.
func withoutQuotedCall(text string) string {
	return failedDriverCall.ReplaceAllString(text, "$1 failed: $3 ($2)")
}
