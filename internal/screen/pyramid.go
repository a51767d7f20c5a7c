package screen

import "image"

// A tally is a weighted sum of colours.
type tally struct {
	sum    color
	weight float32
}

func (t *tally) add(value color, weight float32) {
	t.sum, t.weight = t.sum.plus(value.times(weight)), t.weight+float32(weight)
}

// mean counts a prior as one more colour, of next to no weight.
func (t tally) mean(prior color) color {
	const weight = 1e-6
	return t.sum.plus(prior.times(weight)).times(1 / (t.weight + weight))
}

// A pyramid spreads what is known in some places over all. Each level has half the places of the last
// each way.
type pyramid []field[tally]

func newPyramid(size image.Point) pyramid {
	levels := pyramid{newField[tally](size)}
	for size != image.Pt(1, 1) {
		size = size.Add(image.Pt(1, 1)).Div(2)
		levels = append(levels, newField[tally](size))
	}
	return levels
}

// base holds the tallies before a fill, and their means after it.
func (p pyramid) base() *field[tally] { return &p[0] }

// fill turns each sum into a mean. What a place lacks of enough weight, it takes from a wider area.
func (p pyramid) fill(enough float32, prior color) {
	for level := 1; level < len(p); level++ {
		gather(p[level], p[level-1])
	}
	top := &p[len(p)-1].at[0]
	top.sum = top.mean(prior)
	for level := len(p) - 1; level > 0; level-- {
		scatter(p[level-1], p[level], enough)
	}
}

func gather(coarse, fine field[tally]) {
	clear(coarse.at)
	for y := range fine.size.Y {
		sums := coarse.row(y / 2)
		for x, each := range fine.row(y) {
			sum := &sums[x/2]
			sum.sum, sum.weight = sum.sum.plus(each.sum), sum.weight+each.weight
		}
	}
}

func scatter(fine, coarse field[tally], enough float32) {
	const quarter = 0.25
	for y := range fine.size.Y {
		near, far, row := coarse.row(y/2), coarse.row(y/2+y%2*2-1), fine.row(y)
		for x := range row {
			each := &row[x]
			if each.weight >= enough {
				each.sum = each.sum.times(1 / each.weight)
				continue
			}
			own, side := x>>1, min(max(x>>1+x&1*2-1, 0), len(near)-1)
			wider := near[own].sum.toward(near[side].sum, quarter).toward(far[own].sum.toward(far[side].sum, quarter), quarter)
			each.sum = each.sum.plus(wider.times(enough - each.weight)).times(1 / enough)
		}
	}
}
