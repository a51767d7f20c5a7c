package harness_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// A scene sets up planes of about the given size and runs a job on them.
type scene func(s *stage, z size)

// sizes lie on each side of the widths of vectors, of CUDA blocks and of the CPU's tiles.
var sizes = []size{
	{1, 1}, {2, 2}, {1, 7}, {7, 1}, {3, 3}, {8, 4}, {17, 5}, {31, 2}, {32, 3}, {33, 4}, {63, 3}, {64, 2},
	{66, 5}, {127, 4}, {128, 3}, {129, 2}, {261, 6}, {40, 139}, {530, 35}, {4099, 3}, {4230, 2},
}

const mostInterpretedPixels = 6000

var uhd = size{3840, 2160}

// compare runs a scene on every variant, in every geometry and size, and requires the portable bytes.
func compare(t *testing.T, variants []variant, play scene) {
	compareAt(t, variants, play, variant.geometries, sizes...)
}

// compareUHD is compare for one large frame, laid out as frames usually are.
func compareUHD(t *testing.T, variants []variant, play scene) {
	t.Run("4K", func(t *testing.T) {
		if *cpuOnly || *interpreted {
			t.Skip("too slow for an emulator")
		}
		compareAt(t, variants[1:], play, func(variant) []geometry { return []geometry{aligned} }, uhd)
	})
}

func compareAt(t *testing.T, variants []variant, play scene, geometries func(variant) []geometry, sizes ...size) {
	written := newDigest()
	for _, z := range sizes {
		reference := newStage(t, cpu{}, mixed)
		play(reference, z)
		written.addOutputs(reference)
		for _, v := range variants {
			if *interpreted && z.width*z.height > mostInterpretedPixels {
				continue
			}
			for _, g := range geometries(v) {
				s := newStage(t, v, g)
				play(s, z)
				requireSameOutputs(reference, s, z)
				s.close()
			}
		}
		reference.close()
	}
	written.requireRecorded(t)
}

func requireSameOutputs(reference, s *stage, z size) {
	outputs := 0
	for i, p := range s.planes {
		if !p.output {
			continue
		}
		outputs++
		for y := range p.height {
			if want := reference.planes[i].row(y); !bytes.Equal(want, p.row(y)) {
				x := firstDifference(want, p.row(y)) / p.sampleBytes
				s.t.Fatalf("%s, %s, %v: plane %d has %d at (%d, %d), where the portable kernel gives %d",
					s.variant.name(), s.geometry, z, i, p.at(x, y), x, y, reference.planes[i].at(x, y))
			}
		}
	}
	require.NotZero(s.t, outputs)
}

// onEach runs a test of values on every variant.
func onEach(t *testing.T, variants []variant, test func(t *testing.T, s *stage)) {
	for _, v := range variants {
		t.Run(v.name(), func(t *testing.T) {
			s := newStage(t, v, aligned)
			defer s.close()
			test(t, s)
		})
	}
}

// afresh gives part of a test a stage of its own, so that a run checks only that part's planes.
func (s *stage) afresh(part func(s *stage)) {
	inner := *s
	inner.planes, inner.frees = nil, nil
	defer inner.close()
	part(&inner)
}

// keepingOutputs is afresh for part of a scene, whose planes are still to be compared.
func (s *stage) keepingOutputs(part func(s *stage)) {
	earlier := s.planes
	s.planes = nil
	part(s)
	s.planes = append(earlier, s.planes...)
}

func readVectors[T any](t *testing.T, name string) []T {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "testdata", "vectors", name+".json"))
	require.NoError(t, err)
	var vectors []T
	require.NoError(t, json.Unmarshal(text, &vectors))
	require.NotEmpty(t, vectors)
	return vectors
}

// requireWithinOne returns how many samples are equal.
func requireWithinOne(t *testing.T, want, got []int, what string) (equal int) {
	t.Helper()
	require.Len(t, got, len(want), what)
	for i := range want {
		if want[i] == got[i] {
			equal++
		} else {
			require.InDelta(t, want[i], got[i], 1, "%s: sample %d", what, i)
		}
	}
	return equal
}
