package plates

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"
)

const photoWidth, photoHeight = 1280, 800

// A photo has signals of red, green and blue, row by row.
type photo [photoHeight][photoWidth][3]byte

// photos keeps those that have been opened, by path, since each serves many plates.
var photos sync.Map

func openPhoto(path string) (*photo, error) {
	if known, found := photos.Load(path); found {
		return known.(*photo), nil
	}
	samples, err := ffmpeg(nil, "-i", path, "-s", fmt.Sprintf("%dx%d", photoWidth, photoHeight), "-frames:v", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
	if err != nil {
		return nil, err
	}
	p := new(photo)
	if _, err := binary.Decode(samples, binary.LittleEndian, p); err != nil {
		return nil, err
	}
	photos.Store(path, p)
	return p, nil
}

// material is a part of the photo, at any angle, size and exposure, and with any of its colours for red.
func (p *photo) material(height float64, random dice) material {
	origin, along := point{random.between(0, photoWidth), random.between(0, photoHeight)}, heading(random.between(0, 2*math.Pi))
	along = along.times(min(random.spread(0.4, 1.5)*photoHeight/height, 1.5))
	order, exposure, dullness := random.Perm(3), random.spread(0.5, 2), max(random.between(-0.6, 0.8), 0)
	mirrored := func(at float64, size int) int { return int(math.Abs(math.Remainder(at, float64(2*(size-1))))) }
	signal := func(x, y float64) rgb {
		codes := p[mirrored(y, photoHeight)][mirrored(x, photoWidth)]
		return rgb{float64(codes[order[0]]), float64(codes[order[1]]), float64(codes[order[2]])}.times(1.0 / 255)
	}
	return func(at point) rgb {
		at = origin.plus(point{at.dot(along), at.dot(point{-along.y, along.x})})
		x, y := math.Floor(at.x), math.Floor(at.y)
		c := signal(x, y).toward(signal(x+1, y), at.x-x).toward(signal(x, y+1).toward(signal(x+1, y+1), at.x-x), at.y-y).light()
		return c.toward(white.times((c.r+c.g+c.b)/3), dullness).times(exposure).each(unit)
	}
}
