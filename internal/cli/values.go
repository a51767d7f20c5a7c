package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
)

// atLeast reads a whole number, which may have a unit or a fraction of zero, as in 48k and 2.0.
func atLeast[T int | int64](least T) func(string) (T, error) {
	return func(text string) (T, error) {
		number, ok := av.ParseNumber(text)
		if !ok || number < float64(least) || number > math.MaxInt32 || number != math.Trunc(number) {
			return 0, fmt.Errorf("it must be a whole number, %d or more", least)
		}
		return T(number), nil
	}
}

func parseNumber(text string) (float64, error) {
	number, ok := av.ParseNumber(text)
	if !ok {
		return 0, errors.New("it is not a number")
	}
	return number, nil
}

func parseFactor(text string) (float64, error) {
	const most = 1e6 // with which timestamps still fit
	factor, err := parseNumber(text)
	if err == nil && (factor < 1/most || factor > most) {
		err = errors.New("it must be from 0.000001 to 1000000")
	}
	return factor, err
}

func parseBytes(text string) (int64, error) {
	bytes, ok := av.ParseNumber(text)
	if !ok || bytes < 1 || bytes >= math.MaxInt64 {
		return 0, errors.New("it is not a size in bytes, such as 500000 or 10M")
	}
	return int64(bytes), nil
}

// parseSizeLimit returns 0 for FFmpeg's -1, which is none.
func parseSizeLimit(text string) (int64, error) {
	if text == "-1" {
		return 0, nil
	}
	return parseBytes(text)
}

// parseOffset reads a time that may be negative.
func parseOffset(text string) (time.Duration, error) {
	duration, ok := av.ParseDuration(text)
	if !ok {
		return 0, errors.New("it is not a time, such as 12.5 or 1:02:03")
	}
	return duration, nil
}

func parseTime(text string) (time.Duration, error) {
	duration, err := parseOffset(text)
	if duration < 0 {
		return 0, errors.New("it is not a time, such as 12.5 or 1:02:03, since it is negative")
	}
	return duration, err
}

func parseTimeFromEnd(text string) (time.Duration, error) {
	duration, err := parseOffset(text)
	if err == nil && duration >= 0 {
		err = errors.New("it counts back from the end, so it must be negative")
	}
	return -duration, err
}

// noTime stands for a length of zero, which to a Job would be no limit. It is shorter than any frame or sample.
const noTime = time.Nanosecond

func parseSpan(text string) (time.Duration, error) {
	length, err := parseTime(text)
	return max(length, noTime), err
}

func microseconds(text string) (string, error) {
	duration, err := parseTime(text)
	return strconv.FormatInt(duration.Microseconds(), 10), err
}

func parseLength(text string) (time.Duration, error) {
	length, err := parseTime(text)
	if err == nil && length == 0 {
		return 0, errors.New("it must be more than zero")
	}
	return length, err
}

func parseRate(text string) (frame.Rational, error) {
	rate, ok := av.ParseFrameRate(text)
	if !ok {
		return frame.Rational{}, errors.New("it is not a frame rate, such as 30 or 30000/1001")
	}
	return frame.Rational(rate), nil
}

func parseSize(text string) (width, height int, err error) {
	width, height, ok := av.ParseSize(text)
	if !ok {
		return 0, 0, errors.New("it is not a size, such as 1280x720")
	}
	return width, height, nil
}

func intoSize(width, height *int) value {
	return calls(func(text string) (err error) {
		*width, *height, err = parseSize(text)
		return err
	})
}

func checkSize(text string) (string, error) {
	_, _, err := parseSize(text)
	return text, err
}

func parseRatio(text string) (frame.Rational, error) {
	ratio, ok := av.ParseRatio(text)
	if !ok || ratio.Num <= 0 || ratio.Den <= 0 {
		return frame.Rational{}, errors.New("it is not a ratio, such as 16:9 or 1.85")
	}
	return frame.Rational(ratio), nil
}

// parseAspect takes 1.3333 for 4:3, as FFmpeg does.
func parseAspect(text string) (frame.Rational, error) {
	const largestTerm = 255
	ratio, err := parseRatio(text)
	if nearest := av.Nearest(ratio.Float(), largestTerm); err == nil && nearest.Num > 0 && nearest.Den > 0 {
		ratio = frame.Rational(nearest)
	}
	return ratio, err
}

// parsePixel passes over the plus sign with which FFmpeg is told not to choose another format.
func parsePixel(text string) (frame.PixelFormat, error) {
	if text = strings.TrimPrefix(text, "+"); text == "" || catalog.NamesMemory(text) {
		return "", nil
	}
	return frame.ParsePixelFormat(text)
}

func pixelName(text string) (string, error) {
	pixel, err := frame.ParsePixelFormat(text)
	return string(pixel), err
}

func parseSampleRate(text string) (int, error) {
	if rate, ok := av.ParseNumber(text); ok { // 44.1k is not exact
		text = strconv.FormatFloat(rate, 'f', 3, 64)
	}
	return atLeast(0)(text)
}

func sampleRateInHertz(text string) (string, error) {
	rate, err := parseSampleRate(text)
	return strconv.Itoa(rate), err
}

// readScript returns the text of a graph script.
func readScript(path string, limits graph.Limits) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	maxBytes := min(int64(limits.WithDefaults().GraphBytes), math.MaxInt64-1)
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", errors.Unwrap(err)
	}
	if int64(len(data)) > maxBytes {
		return "", fmt.Errorf("the file is too long: %w", &graph.LimitError{Limit: graph.LimitGraphBytes, Max: maxBytes})
	}
	text, _, err := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), string(data))
	switch {
	case err != nil || strings.ContainsRune(text, 0):
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	case strings.TrimSpace(text) == "":
		return "", errors.New("the file is empty")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}
