package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

// A tuning is a setting of FFmpeg's chromakey, with the mean alpha error that the search expects of it.
type tuning struct {
	key      chroma
	ramp     ramp
	expected float64
}

type chroma struct{ u, v uint8 }

// filter gives the key in YUV, which reaches colours that RGB cannot.
func (t tuning) filter() string {
	const step = 1 / (binsPerCode * 255 * math.Sqrt2)
	return fmt.Sprintf("lavfi.chromakey=color=0x80%02X%02X:similarity=%.5f:blend=%.5f:yuv=1",
		t.key.u, t.key.v, float64(t.ramp.low)*step, float64(t.ramp.high-t.ramp.low)*step)
}

// A sight is all that decides chromakey's error at a pixel. In 4:2:0 its 3x3 window covers four chroma
// samples: the pixel's own four times, one beside it and one above or below twice, and a corner once.
type sight struct {
	own, beside, above, corner chroma
	truth                      uint8
}

// A search models chromakey on one plate.
type search struct {
	sights []sight
	counts []int32
	pixels int
	costs  *costs
	tried  map[chroma]tuning
}

func newSearch(plate *plates.Plate) *search {
	s := &search{costs: new(costs), tried: map[chroma]tuning{}}
	width, size := plate.Width, plate.Width*plate.Height
	places := map[sight]int{}
	for n := range plate.Frames {
		planes := plate.Picture[n*size*3/2+size:]
		at := func(x, y int) chroma {
			i := y/2*(width/2) + x/2
			return chroma{planes[i], planes[size/4+i]}
		}
		for x, y := range scored(plate.Spec) {
			otherX, otherY := x-1+x%2*2, y-1+y%2*2
			seen := sight{at(x, y), at(otherX, y), at(x, otherY), at(otherX, otherY), plate.Alpha[n*size+y*width+x]}
			place, known := places[seen]
			if !known {
				place, places[seen] = len(s.sights), len(s.sights)
				s.sights, s.counts = append(s.sights, seen), append(s.counts, 0)
			}
			s.counts[place]++
			s.pixels++
		}
	}
	return s
}

// distances holds the length in bins of each step in U and V.
var distances = func() (table [256][256]float32) {
	for u := range table {
		for v := range table[u] {
			table[u][v] = float32(binsPerCode * math.Hypot(float64(u), float64(v)))
		}
	}
	return table
}()

// try finds the best similarity and blend for one colour.
func (s *search) try(key chroma) tuning {
	if known, ok := s.tried[key]; ok {
		return known
	}
	from := func(c chroma) float32 {
		return distances[max(c.u, key.u)-min(c.u, key.u)][max(c.v, key.v)-min(c.v, key.v)]
	}
	s.costs.reset()
	for i, seen := range s.sights {
		mean := (4*from(seen.own) + 2*from(seen.beside) + 2*from(seen.above) + from(seen.corner)) / 9
		s.costs.add(int(mean), seen.truth, s.counts[i])
	}
	best, total := s.costs.bestRamp()
	s.tried[key] = tuning{key, best, float64(total) / float64(s.pixels)}
	return s.tried[key]
}

// grid tries the colours from low to high in both U and V, and returns them best first.
func (s *search) grid(lowU, highU, lowV, highV, step int) (found []tuning) {
	for u := lowU; u <= highU; u += step {
		for v := lowV; v <= highV; v += step {
			found = append(found, s.try(chroma{uint8(min(max(u, 0), 255)), uint8(min(max(v, 0), 255))}))
		}
	}
	slices.SortStableFunc(found, byError)
	return found
}

func byError(a, b tuning) int { return cmp.Compare(a.expected, b.expected) }

// best covers the whole UV plane coarsely, then descends from each of the best few colours.
func (s *search) best() tuning {
	const coarse, starts = 16, 4
	leaders := s.grid(0, 256, 0, 256, coarse)[:starts]
	for i := range leaders {
		for step := coarse / 4; step > 0; {
			u, v, reach := int(leaders[i].key.u), int(leaders[i].key.v), 2*step
			if next := s.grid(u-reach, u+reach, v-reach, v+reach, step)[0]; next.expected < leaders[i].expected {
				leaders[i] = next
			} else {
				step /= 2
			}
		}
	}
	return slices.MinFunc(leaders, byError)
}
