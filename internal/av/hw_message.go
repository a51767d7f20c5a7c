package av

import (
	"regexp"
	"strings"
)

// As in "cu->cuMemAlloc(&data, size) failed -> CUDA_ERROR_OUT_OF_MEMORY: out of memory".
var failedDriverCall = regexp.MustCompile(`^(?:\w+->)*(cu\w+)\(.*\) failed -> (\w+): (.*)$`)

// withoutQuotedCall takes libav's C out of a message about the CUDA driver.
func withoutQuotedCall(text string) string {
	return failedDriverCall.ReplaceAllString(text, "$1 failed: $3 ($2)")
}

// DriverError is a failure of the CUDA driver that libav has logged.
type DriverError struct{ logged string }

func (e *DriverError) Error() string { return withoutQuotedCall(e.logged) }

// IsOfOnePicture reports whether NVDEC has refused a picture, after which it goes on with the next.
func (e *DriverError) IsOfOnePicture() bool {
	return strings.HasPrefix(e.Error(), "cuvidDecodePicture") || strings.HasPrefix(e.Error(), "cuvidMapVideoFrame")
}
