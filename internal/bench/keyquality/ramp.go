package main

// Distances from the key are counted in bins of a quarter of a code.
const (
	binsPerCode = 4
	bins        = 361 * binsPerCode
	// lowestBin is at the least similarity that FFmpeg 5.1 takes, 0.01.
	lowestBin = 15
)

// A ramp takes alpha from 0 at one bin to 255 at another.
type ramp struct{ low, high int }

func (r ramp) alpha(bin int) int {
	switch {
	case bin < r.low:
		return 0
	case bin >= r.high:
		return 255
	}
	return 255 * (2*(bin-r.low) + 1) / (2 * (r.high - r.low))
}

// costs first counts the pixels of each bin by their true alpha. bestRamp turns each row into the total
// error of giving that bin each alpha, so that the cost of a ramp does not depend on the picture's size.
type costs struct {
	rows        [bins][256]int64
	first, last int
}

func (c *costs) reset() {
	clear(c.rows[c.first : c.last+1])
	c.first, c.last = bins, 0
}

func (c *costs) add(bin int, truth uint8, pixels int32) {
	c.rows[bin][truth] += int64(pixels)
	c.first, c.last = min(c.first, bin), max(c.last, bin)
}

func (c *costs) countsToErrors() {
	for bin := c.first; bin <= c.last; bin++ {
		row := &c.rows[bin]
		var slope, total int64
		for truth, pixels := range row {
			slope, total = slope-pixels, total+int64(truth)*pixels
		}
		for alpha := range row {
			slope += 2 * row[alpha]
			row[alpha], total = total, total+slope
		}
	}
}

func (c *costs) of(r ramp) (total int64) {
	for bin := c.first; bin <= c.last; bin++ {
		total += c.rows[bin][r.alpha(bin)]
	}
	return total
}

// bestThreshold returns the bin from which a hard key should be opaque.
func (c *costs) bestThreshold() int {
	best, least, change := c.first, int64(0), int64(0)
	for bin := c.first; bin <= c.last; bin++ {
		if change += c.rows[bin][0] - c.rows[bin][255]; change < least {
			best, least = bin+1, change
		}
	}
	return best
}

// bestRamp starts from the best hard key, and moves its two ends by ever smaller steps.
func (c *costs) bestRamp() (best ramp, least int64) {
	c.countsToErrors()
	threshold := max(c.bestThreshold(), lowestBin)
	best = ramp{threshold, threshold}
	least = c.of(best)
	for step := 32; step > 0; {
		from := best
		for move := range 9 {
			next := ramp{from.low + step*(move%3-1), from.high + step*(move/3-1)}
			if next.low < lowestBin || next.high < next.low || next.high >= bins {
				continue
			}
			if total := c.of(next); total < least {
				best, least = next, total
			}
		}
		if best == from {
			step /= 2
		}
	}
	return best, least
}
