package main

import (
	"context"
	"image"
	"math"
	"time"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/frame"
)

// wholePicture covers one of any usual shape.
var wholePicture = box(-400, -1, 400, 101, 0)

// present pushes pictures of a presenter in front of a green screen, as a camera would, until ctx ends.
func present(ctx context.Context, input *compose.Input, size image.Point) error {
	const period = time.Second / 30
	still := canvasOn(image.NewRGBA(image.Rectangle{Max: size}))
	drawScreenAndBody(still)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for began := time.Now(); ctx.Err() == nil; <-ticker.C {
		f, err := frame.New(frame.Format{Width: size.X, Height: size.Y, Pixel: frame.RGBX})
		if err != nil {
			return err
		}
		plane, at := f.Plane(0), time.Since(began).Round(period)
		for y := range size.Y {
			copy(plane.Row(y), still.row(y))
		}
		drawHead(canvas{still.Rectangle, plane.Row}, at.Seconds())
		f.SetTime(at)
		err = input.Push(ctx, f)
		if f.Release(); err != nil {
			return err
		}
	}
	return nil
}

// drawScreenAndBody lights the screen unevenly and casts a shadow on it, as in a real room.
func drawScreenAndBody(c canvas) {
	c.fill(wholePicture, shaded(0x24A148, 0x1B8A3C))
	c.fill(ellipse(-25, 30, 55, 45), glow(0x3CC463, 0.6, 70))
	c.fill(ellipse(14, 85, 32, 45), glow(0x0F6428, 0.4, 25))

	c.fill(box(-19, 30, 19, 72, 12), shaded(0x3A2320, 0x2A1917)) // the hair behind the neck
	jacket := box(-32, 68, 32, 130, 19)
	c.fill(jacket, shaded(0xE8604C, 0xA8322E))
	c.fill(ellipse(0, 64, 15.5, 48).within(jacket), shaded(0xD2483C, 0xA8322E))
	c.fill(ellipse(0, 62, 10.5, 42).within(jacket), shaded(0xFFFFFF, 0xE6E2EE))
	c.fill(stroke(0, 55, 0, 69.5, 6), shaded(0xA8683F, 0xDDA074))
	for _, side := range []float64{-1, 1} {
		c.fill(stroke(side*22, 88, side*21.5, 104, 0.35), glow(0x7A2020, 0.6, 0))
	}
	c.fill(stroke(12.2, 81, 12, 82.6, 0.9), flat(0x20222C)) // a microphone
}

// drawHead sways, blinks and talks, at a time in seconds.
func drawHead(c canvas, t float64) {
	x, y := 1.1*math.Sin(0.9*t)+0.4*math.Sin(2.3*t), 41+0.5*math.Sin(1.7*t)
	hair, face := shaded(0x4C2E27, 0x33201C), ellipse(x, y+1.5, 14, 17.5)
	c.fill(ellipse(x, y-3, 19.5, 22).without(box(x-9, y+12, x+9, y+30, 0)), hair)
	for _, side := range []float64{-1, 1} {
		c.fill(ellipse(x+side*13.8, y+3, 2.2, 3.2), flat(0xD39468))
		c.fill(ellipse(x+side*14.2, y+7.2, 1.1, 1.1), flat(0xFFC65C))
	}
	c.fill(face, shaded(0xEDB78D, 0xDDA074))
	c.fill(ellipse(x-7, y-14, 14, 9).within(ellipse(x, y-3, 18, 21)), flat(0x452A24))
	c.fill(ellipse(x+12, y-12, 7.5, 9.5).within(ellipse(x, y-3, 18, 21)), flat(0x452A24))

	x += 0.7 * math.Sin(0.9*t) // the features move further than the outline, so the head seems to turn
	open := min(math.Abs(math.Mod(t, 3.7)-3.5)/0.12+0.15, 1)
	brow := y - 2.9 - 0.35*math.Sin(1.3*t)
	for _, side := range []float64{-1, 1} {
		eye := x + side*5.6
		c.fill(ellipse(eye+side*2.2, y+7.2, 2.4, 1.7), glow(0xE8705C, 0.3, 2.5))
		c.fill(ellipse(eye, y+1.4, 1.35, 1.8*open), flat(0x2A1A18))
		c.fill(ellipse(eye+0.45, y+0.75, 0.42, 0.42), glow(0xFFFFFF, math.Floor(open), 0))
		c.fill(stroke(eye-side*1.7, brow-0.2, eye+side*2, brow+0.2, 0.45), flat(0x3A2320))
	}
	c.fill(ellipse(x, y+6.2, 1.7, 1.3).without(ellipse(x, y+5.3, 1.9, 1.4)), flat(0xBE7C52))
	talk := max(math.Sin(0.8*t)+0.6, 0) / 1.6 * math.Abs(math.Sin(7*t)*math.Sin(2.9*t+1))
	mouth := ellipse(x, y+10, 4.3-0.6*talk, 2.5+2*talk).without(ellipse(x, y+7.4, 8, 3))
	c.fill(mouth, flat(0x7C2630))
	c.fill(mouth.within(ellipse(x, y+8.4, 7, 3)), flat(0xFFFFFF))
}

// drawBackdrop returns a studio at dusk, with a city behind its windows.
func drawBackdrop(size image.Point) image.Image {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	c := canvasOn(picture)
	c.fill(wholePicture, shaded(0x151B4A, 0x6A4AA0))
	c.fill(ellipse(10, 84, 110, 30), glow(0xFF9A6B, 0.75, 60))
	// scatter gives numbers from 0 to 1 that look random, and are the same each time.
	scatter := func(n float64) float64 { return math.Mod(math.Abs(math.Sin(n*12.9898))*437.585, 1) }
	for i := range 22 {
		n := float64(i)
		left, top := 9*n-99, 42+26*scatter(n+1)
		c.fill(box(left, top, left+8+3*scatter(n+40), 101, 0.5), paint{top: 0x2C2C68, bottom: 0x171A40, blur: 1.2})
		for j := range 9 {
			m := 100 + 9*n + float64(j)
			light := ellipse(left+1.5+6*scatter(m), top+3+(85-top)*scatter(m+0.5), 0.8, 0.8)
			c.fill(light, glow([]rgb{0xFFD08A, 0xFFD08A, 0x9CC4FF}[j%3], 0.25+0.6*scatter(m+0.25), 1))
		}
	}
	for _, x := range []float64{-84, -42, 42, 84} {
		c.fill(box(x-0.9, -5, x+0.9, 101, 0), glow(0x0C0F26, 0.9, 0.7))
	}
	c.fill(box(-400, 88, 400, 105, 0), paint{top: 0x141838, bottom: 0x090B1C, blur: 0.7})
	c.fill(box(-400, 87.7, 400, 88.3, 0), glow(0x8FA2FF, 0.7, 1))
	return picture
}
