package av

import (
	"errors"
	"math"
)

// Size is that of a picture.
type Size struct{ Width, Height int }

// paddedPixels returns a bound for libav, which counts the padding of a picture among its pixels.
func paddedPixels(most int) int {
	const paddingOfSmallPictures = 1 << 20
	if most <= 0 || most > math.MaxInt32/2 {
		return math.MaxInt32
	}
	return most + most/8 + paddingOfSmallPictures
}

// RefusedSize returns the size of a picture, if that is the reason for an error.
func RefusedSize(err error) (size Size, found bool) {
	if explained, ok := errors.AsType[*ExplainedError](err); ok {
		for _, message := range explained.Messages {
			if size, found = message.refusedSize(); found {
				break
			}
		}
	}
	return size, found
}
