package av

import (
	"errors"
	"math"
	"regexp"
	"strconv"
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

// libav refuses a size with the code of any other bad argument, so only its message tells.
var sizeRefusal = regexp.MustCompile(`^(?:Picture|Frame) size (\d+)x(\d+) (?:is invalid|exceeds)`)

func (m Message) refusedSize() (size Size, found bool) {
	match := sizeRefusal.FindStringSubmatch(m.Text)
	if match == nil {
		return size, false
	}
	size.Width, _ = strconv.Atoi(match[1])
	size.Height, _ = strconv.Atoi(match[2])
	return size, min(size.Width, size.Height) > 0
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
