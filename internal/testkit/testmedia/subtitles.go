package testmedia

import (
	"bytes"
	"encoding/binary"
	"image"
	"time"
)

// Bar is a subtitle that is a white rectangle. An empty one clears the screen.
type Bar struct {
	At   time.Duration
	Area image.Rectangle
}

// BluRaySubtitles returns a .sup file for a screen of that size. FFmpeg cannot draw bitmap subtitles.
func BluRaySubtitles(screen image.Point, bars ...Bar) []byte {
	const palette, object, composition, end = 0x14, 0x15, 0x16, 0x80
	var file []byte
	words := func(values ...int) (data []byte) {
		for _, value := range values {
			data = binary.BigEndian.AppendUint16(data, uint16(value))
		}
		return data
	}
	for number, bar := range bars {
		segment := func(kind byte, parts ...[]byte) {
			body := bytes.Join(parts, nil)
			file = binary.BigEndian.AppendUint32(append(file, "PG"...), uint32(bar.At.Milliseconds()*90))
			file = append(append(append(file, 0, 0, 0, 0, kind), words(len(body))...), body...)
		}
		head := bytes.Join([][]byte{words(screen.X, screen.Y), {0x10}, words(number), {0x80, 0, 0}}, nil)
		if size := bar.Area.Size(); bar.Area.Empty() {
			segment(composition, head, []byte{0})
		} else {
			rows := bytes.Repeat(append(bytes.Repeat([]byte{1}, size.X), 0, 0), size.Y)
			segment(composition, head, []byte{1}, words(0, 0, bar.Area.Min.X, bar.Area.Min.Y))
			segment(palette, []byte{0, 0, 1, 235, 128, 128, 255})
			segment(object, words(0), []byte{0, 0xC0, 0}, words(len(rows)+4, size.X, size.Y), rows)
		}
		segment(end)
	}
	return file
}
