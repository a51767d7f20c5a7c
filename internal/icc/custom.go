package icc

import (
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
)

// A custom tag holds its numbers, so that formats can still be compared and copied as values.
const (
	customPrimaries = "icc %f %f %f %f %f %f"
	customTransfer  = "icc %f"
)

// White is x and y of D50, to which a profile's colorants are adapted.
var White = [2]float64{0.3457, 0.3585}

// customSpace returns tags for the colorants and the curve of a profile, unless they make no sense. Any curve but
// sRGB's is taken for a power law.
func customSpace(c colorants, lightAtHalf float64) (frame.Primaries, frame.Transfer) {
	const leastArea, leastGamma, mostGamma, tolerance = 0.05, 0.9, 3, 0.002
	var x, y [3]float64
	for i, xyz := range c {
		sum := xyz[0] + xyz[1] + xyz[2]
		if x[i], y[i] = xyz[0]/sum, xyz[1]/sum; !(sum > 0 && math.Abs(y[i]) > 1e-6) {
			return "", ""
		}
	}
	area := math.Abs(float64((x[1]-x[0])*(y[2]-y[0]))-float64((x[2]-x[0])*(y[1]-y[0]))) / 2
	gamma := math.Round(-100*math.Log2(lightAtHalf)) / 100
	if !(area > leastArea && gamma > leastGamma && gamma < mostGamma) {
		return "", ""
	}
	primaries := frame.Primaries(fmt.Sprintf(customPrimaries, x[0], y[0], x[1], y[1], x[2], y[2]))
	if math.Abs(lightAtHalf-sRGBAtHalf) < tolerance {
		return primaries, frame.TransferSRGB
	}
	return primaries, frame.Transfer(fmt.Sprintf(customTransfer, gamma))
}

// Chromaticities returns x and y of red, green and blue, if the primaries are custom ones. Their white is White.
func Chromaticities(primaries frame.Primaries) (xy [6]float64, custom bool) {
	_, err := fmt.Sscanf(string(primaries), customPrimaries, &xy[0], &xy[1], &xy[2], &xy[3], &xy[4], &xy[5])
	return xy, err == nil
}

// Gamma returns the exponent of a transfer function, if it is a custom one.
func Gamma(transfer frame.Transfer) (exponent float64, custom bool) {
	_, err := fmt.Sscanf(string(transfer), customTransfer, &exponent)
	return exponent, err == nil
}
