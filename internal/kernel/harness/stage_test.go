package harness_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gofilter/gofilter/internal/kernel"
)

// geometry is a way of laying rows out in a buffer. What is not a row is guard bytes.
type geometry string

const (
	aligned geometry = "aligned" // as a frame pool gives them, and a texture needs them
	odd     geometry = "odd"     // odd addresses and strides
	mixed   geometry = "mixed"   // each plane has an alignment of its own
	tight   geometry = "tight"   // no guard bytes: the buffer ends where the last row does
	flipped geometry = "flipped" // a negative stride: the buffer starts where the last row does
)

// stage holds the planes of one run of a scene on one variant.
type stage struct {
	t        *testing.T
	variant  variant
	geometry geometry
	// content is the same for every run of a scene. Noise, which fills guard bytes and unwritten
	// outputs, is not.
	content *rand.Rand
	noise   *rand.ChaCha8
	planes  []*plane
	frees   []func()
}

func newStage(t *testing.T, v variant, g geometry) *stage {
	var seed [32]byte
	copy(seed[:], v.name()+string(g))
	return &stage{t: t, variant: v, geometry: g, content: rand.New(rand.NewPCG(1, 2)), noise: rand.NewChaCha8(seed)}
}

func (s *stage) close() {
	for _, free := range s.frees {
		free()
	}
}

// plane is rows of samples. A kernel may change them only if it is an output.
type plane struct {
	buffer
	width, height, sampleBytes int
	first, stride              int
	output                     bool
}

func (s *stage) plane(width, height, sampleBytes int) *plane {
	return s.planeIn(s.geometry, width, height, sampleBytes)
}

func (s *stage) planeIn(g geometry, width, height, sampleBytes int) *plane {
	rowBytes := width * sampleBytes
	margin, stride := 0, rowBytes
	switch g {
	case aligned:
		margin, stride = 512, roundUp(rowBytes+1, 256)
	case odd:
		margin, stride = 67, rowBytes+2|1
	case mixed:
		alignment := 2 << (s.noise.Uint64() % 4)
		margin, stride = 64+alignment, roundUp(rowBytes, 2*alignment)+alignment
	case flipped:
		stride = rowBytes + 5
	case tight:
	}
	p := &plane{width: width, height: height, sampleBytes: sampleBytes, first: margin, stride: stride}
	if g == flipped {
		p.first, p.stride = (height-1)*stride, -stride
	}
	s.frees = append(s.frees, s.variant.allocate(s.t, &p.buffer, 2*margin+(height-1)*stride+rowBytes, g))
	_, _ = s.noise.Read(p.bytes)
	s.planes = append(s.planes, p)
	return p
}

func (p *plane) asOutput() *plane {
	p.output = true
	return p
}

func (p *plane) view() kernel.Plane {
	if p == nil {
		return kernel.Plane{}
	}
	return kernel.Plane{Address: p.address + uintptr(p.first), Stride: p.stride}
}

func (p *plane) rowOf(memory []byte, y int) []byte {
	return memory[p.first+y*p.stride:][:p.width*p.sampleBytes]
}

func (p *plane) row(y int) []byte { return p.rowOf(p.bytes, y) }

func (p *plane) at(x, y int) int {
	var sample [8]byte
	copy(sample[:p.sampleBytes], p.row(y)[x*p.sampleBytes:])
	return int(binary.LittleEndian.Uint64(sample[:]))
}

func (p *plane) set(x, y, value int) {
	row := p.row(y)
	for i := range p.sampleBytes {
		row[x*p.sampleBytes+i] = byte(value >> (8 * i))
	}
}

func (p *plane) fill(sample func(x, y int) int) *plane {
	for y := range p.height {
		for x := range p.width {
			p.set(x, y, sample(x, y))
		}
	}
	return p
}

func (p *plane) load(packed []byte) *plane {
	for y := range p.height {
		packed = packed[copy(p.row(y), packed):]
	}
	return p
}

// random fills every bit of the rows.
func (s *stage) random(p *plane) *plane {
	packed := make([]byte, roundUp(p.width*p.height*p.sampleBytes, 8))
	for i := 0; i < len(packed); i += 8 {
		binary.LittleEndian.PutUint64(packed[i:], s.content.Uint64())
	}
	return p.load(packed)
}

// run does a job, and fails the test if it changes anything but the rows of outputs.
func (s *stage) run(job kernel.Job) {
	s.t.Helper()
	var buffers []*buffer
	var expected [][]byte
	for _, p := range s.planes {
		buffers, expected = append(buffers, &p.buffer), append(expected, slices.Clone(p.bytes))
	}
	s.variant.run(s.t, job, buffers, rand.New(s.noise))
	for i, p := range s.planes {
		for y := 0; p.output && y < p.height; y++ {
			copy(p.rowOf(expected[i], y), p.row(y))
		}
		if !bytes.Equal(expected[i], p.bytes) {
			s.t.Fatalf("%s, %s: byte %d of plane %d changed, outside any output row; job %+v",
				s.variant.name(), s.geometry, firstDifference(expected[i], p.bytes)-p.first, i, job)
		}
	}
}

func firstDifference(a, b []byte) int {
	i := 0
	for a[i] == b[i] {
		i++
	}
	return i
}
