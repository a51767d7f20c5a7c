package main

import "math"

// fractal.cu has the same constants and the same count.
const (
	pictureSide = 12800
	maxSteps    = 880
)

// count is 1 more than the number of steps for which a point stays near the origin. On some processors
// Go fuses a product into a sum, which rounds differently; float64() around the product forbids that.
func count(x, y float64) int {
	ox, oy := float64(x*1024/pictureSide*8e-9), float64(y*1024/pictureSide*8e-9)
	var re, im float64
	for step := range maxSteps {
		re, im = ox+(float64(re*re)-float64(im*im))+0.356888, math.FMA(im, 2*re, oy)-0.645411
		if float64(re*re)+float64(im*im) >= 4 {
			return 1 + step
		}
	}
	return 1 + maxSteps
}
