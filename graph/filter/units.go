package filter

import (
	"fmt"
	"image"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Size declares the size of a picture, as in FFmpeg.
func Size(field *image.Point, name, help string) Option {
	initial := fmt.Sprintf("%dx%d", field.X, field.Y)
	if *field == (image.Point{}) {
		initial = ""
	}
	return Option{Name: name, Help: help, Values: "WxH, or a name such as hd720", Default: initial, Set: func(text string) error {
		width, height, ok := av.ParseSize(text)
		if !ok {
			return fmt.Errorf("%q is not a size such as 1280x720", text)
		}
		*field = image.Pt(width, height)
		return nil
	}}
}

// Rate declares a number of frames a second, as in FFmpeg.
func Rate(field *frame.Rational, name, help string) Option {
	initial := field.String()
	if field.Num == 0 {
		initial = ""
	} else if field.Den == 1 {
		initial = fmt.Sprint(field.Num)
	}
	return Option{Name: name, Help: help, Values: "a rate, such as 30, 30000/1001 or ntsc", Default: initial, Set: func(text string) error {
		rate, ok := av.ParseFrameRate(text)
		if !ok {
			return fmt.Errorf("%q is not a frame rate such as 30 or 30000/1001", text)
		}
		*field = frame.Rational(rate)
		return nil
	}}
}

// Duration declares a length of time that is not negative, as in FFmpeg.
func Duration(field *time.Duration, name, help string) Option {
	return Option{Name: name, Help: help, Values: "seconds, or a time such as 1:30", Default: decimal(field.Seconds()), Set: func(text string) error {
		duration, ok := av.ParseDuration(text)
		if !ok || duration < 0 {
			return fmt.Errorf("%q is not a length of time such as 2.5, 200ms or 1:30", text)
		}
		*field = duration
		return nil
	}}
}
