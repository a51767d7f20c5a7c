// Package plates generates short clips of people in front of a coloured screen, with the true matte
// and the true foreground of each frame. A spec always gives the same clip.
//
// Light is mixed linearly, as in a lens. Noise, the BT.709 curve, 4:2:0 and H.264 follow in that order.
package plates

import (
	"fmt"
	"math/rand/v2"
)

// FrameRate is that of every clip.
const FrameRate = 25

// A Spec names one clip.
type Spec struct {
	Screen Screen
	// Seed picks the screen's shade, the lighting, the people and the camera. Four seeds in a row
	// have four different shades.
	Seed                  int
	Width, Height, Frames int
	// Still freezes the people and the light, so that only noise changes.
	Still bool
}

func (s Spec) String() string { return fmt.Sprintf("%s-%d", s.Screen, s.Seed) }

// A Plate is a clip with its truth. Each field holds all the frames, one after another, with no
// padding. Colours are limited-range BT.709.
type Plate struct {
	Spec
	// H264 is the clip as a camera delivers it, in Annex B form, and Picture is that decoded to yuv420p.
	H264, Picture []byte
	// Alpha is the share of each pixel that the people cover, from 0 to 255.
	Alpha []byte
	// Foreground is their colour with no spill and no noise, in yuv444p, not multiplied by alpha.
	Foreground []byte

	crf int
}

// Generate renders a clip and compresses it. It runs ffmpeg, which must have libx264.
func Generate(spec Spec) (*Plate, error) {
	plate, err := Render(spec)
	if err != nil {
		return nil, err
	}
	if plate.H264, plate.Picture, err = compress(spec, plate.crf, plate.Picture); err != nil {
		return nil, fmt.Errorf("plate %s: %w", spec, err)
	}
	return plate, nil
}

// Render gives a clip before its compression, so with no H264.
func Render(spec Spec) (*Plate, error) {
	if spec.Width < 16 || spec.Height < 16 || spec.Width%2 != 0 || spec.Height%2 != 0 || spec.Frames < 1 || spec.Seed < 0 {
		return nil, fmt.Errorf("plate %s: it needs even sides of 16 or more, a frame, and a seed of 0 or more", spec)
	}
	random := dice{rand.New(rand.NewPCG(uint64(spec.Seed), uint64(spec.Screen)))}
	camera := newCamera(random)
	scene := newScene(spec, random)
	plate := &Plate{Spec: spec, crf: camera.crf}
	for n := range spec.Frames {
		if spec.Still {
			n = 0
		}
		seen, people := scene.at(float64(n))
		plate.Picture = append(plate.Picture, camera.record(seen)...)
		plate.Alpha = append(plate.Alpha, people.matte()...)
		plate.Foreground = append(plate.Foreground, people.yuv444()...)
	}
	return plate, nil
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) sign() float64 { return float64(2*d.IntN(2) - 1) }
