package harness_test

import (
	"testing"

	"github.com/gofilter/gofilter/internal/kernel"
)

// garbagePicture has random bits even where its depth leaves them unused, as a raw file may.
func (s *stage) garbagePicture(z size, l kernel.Layout) picture {
	p := s.picture(z, l)
	for _, each := range p.colorPlanes() {
		s.random(each)
	}
	if l.Alpha {
		s.random(p.a)
	}
	return p
}

func TestVariantsAgreeOnSamplesOutOfRange(t *testing.T) {
	planar := withAlpha(deep(yuv420p, 10))
	scenes := map[string]scene{
		"key":      func(s *stage, z size) { s.key(s.garbagePicture(z, planar), softKey) },
		"key p010": func(s *stage, z size) { s.key(s.garbagePicture(z, p010), softKey) },
		"screen":   func(s *stage, z size) { s.screen(s.garbagePicture(z, planar)) },
		"overlay": func(s *stage, z size) {
			s.overlay(s.garbagePicture(z, planar), s.garbagePicture(z, planar), placement{})
		},
		"coverage": func(s *stage, z size) {
			s.coverage(s.garbagePicture(z, planar), s.garbagePicture(z, planar), placement{})
		},
		"repack": func(s *stage, z size) {
			s.run(kernel.Repack{Src: s.garbagePicture(z, planar).Image, Dst: s.outputPicture(z, p010).Image})
			s.run(kernel.Repack{Src: s.garbagePicture(z, p010).Image, Dst: s.outputPicture(z, p010).Image})
		},
	}
	variants := allVariants(t)
	for name, play := range scenes {
		t.Run(name, func(t *testing.T) { compareAt(t, variants, play, variant.geometries, size{171, 11}) })
	}
}
