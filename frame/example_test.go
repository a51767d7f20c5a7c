package frame_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"time"

	"github.com/gofilter/gofilter/frame"
)

func ExampleWrap() {
	// A capture library's buffer, whose rows are padded to 256 bytes.
	pixels := make([]byte, 256*36)
	format := frame.Format{Width: 60, Height: 36, Pixel: frame.BGRA}
	f, err := frame.Wrap(format, func() { fmt.Println("the buffer is free") }, frame.Buffer{Data: pixels, Stride: 256})
	if err != nil {
		log.Fatal(err)
	}
	f.SetTime(40 * time.Millisecond)

	kept := f.Ref() // as a pipeline does
	f.Release()
	fmt.Println(kept.Time())
	kept.Release()
	// Output:
	// 40ms true
	// the buffer is free
}

func ExampleFromImage() {
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	picture.Set(1, 0, color.NRGBA{R: 255, A: 128})
	f, err := frame.FromImage(picture)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Release()
	fmt.Printf("%v %d\n", f.Format(), f.Plane(0).Row(0))
	// Output: 2x1 rgba host [0 0 0 0 255 0 0 128]
}

func ExampleFromAVFrame() {
	decoded, err := frame.New(frame.Format{Width: 64, Height: 36, Pixel: frame.NV12})
	if err != nil {
		log.Fatal(err)
	}
	decoded.SetPTS(90_000)
	pointer := decoded.AVFrame() // with go-astiav, decoded.UnsafePointer()

	f, err := frame.FromAVFrame(pointer, frame.Rational{Num: 1, Den: 90_000})
	if err != nil {
		log.Fatal(err)
	}
	defer f.Release()
	decoded.Release() // f has a reference of its own
	at, _ := f.Time()
	fmt.Println(f.Format(), at)
	// Output: 64x36 nv12 host 1s
}
