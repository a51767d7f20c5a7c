// Package plates generates short clips of people in front of a coloured screen, with the true matte
// and the true foreground of each frame. A spec always gives the same clip.
//
// The subject is laid over the screen. Noise, the BT.709 curve, sharpening, 4:2:0 and H.264 follow in that order.
package plates

import (
	"fmt"
	"image"
	"math/rand/v2"
)

// FrameRate is that of every clip.
const FrameRate = 25

const leastSide = 16

// The keyer is trained on the seeds below the first of these, tuned on those from there, and reported on the rest.
const (
	FirstTuningSeed = 900
	FirstTestSeed   = 1000
)

// A Spec names one clip.
type Spec struct {
	Family Family
	Screen Screen
	// Seed picks the screen's shade, the lighting, the people and the camera. Four seeds in a row
	// have four different shades.
	Seed                  int
	Width, Height, Frames int
	// Still freezes the people and the light, so that only noise changes.
	Still bool
	// FullChroma gives yuv444p in place of yuv420p.
	FullChroma bool
	// Photo may be the path of a picture, from which the patterned surfaces of Cutout and the later families are taken.
	Photo string
}

func (s Spec) String() string { return fmt.Sprintf("%s-%s-%d", s.Family, s.Screen, s.Seed) }

// A Plate is a clip with its truth. Each field holds all the frames, one after another, with no
// padding. Colours are limited-range BT.709.
type Plate struct {
	Spec
	// H264 is the clip as a camera delivers it, in Annex B form, and Picture is that decoded.
	H264, Picture []byte
	// Alpha is the share of each pixel that is not screen, from 0 to 255.
	Alpha []byte
	// Foreground is the colour of that share with no spill and no noise, in yuv444p, not multiplied by alpha.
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
	if spec.Width < leastSide || spec.Height < leastSide || spec.Width%2 != 0 || spec.Height%2 != 0 || spec.Frames < 1 || spec.Seed < 0 {
		return nil, fmt.Errorf("plate %s: it needs even sides of 16 or more, a frame, and a seed of 0 or more", spec)
	}
	random := dice{rand.New(rand.NewPCG(uint64(spec.Seed), uint64(spec.Screen)))}
	look := newStyle(spec.Family, dice{rand.New(rand.NewPCG(uint64(spec.Seed), uint64(len(Screens))+uint64(spec.Screen)))})
	camera := newCamera(look, random)
	var picture *photo
	if spec.Photo != "" {
		var err error
		if picture, err = openPhoto(spec.Photo); err != nil {
			return nil, fmt.Errorf("plate %s: %w", spec, err)
		}
	}
	scene := newScene(spec, look, picture, random)
	plate := &Plate{Spec: spec, crf: camera.crf}
	for n := range spec.Frames {
		if spec.Still {
			n = 0
		}
		view := scene.at(float64(n))
		if planes := camera.record(view); spec.FullChroma {
			plate.Picture = append(plate.Picture, toBytes(planes)...)
		} else {
			plate.Picture = append(plate.Picture, Subsample(planes, spec.Width)...)
		}
		plate.Alpha = append(plate.Alpha, view.subject.matte()...)
		plate.Foreground = append(plate.Foreground, toBytes(camera.foreground(view.subject))...)
	}
	return plate, nil
}

// Busy renders one frame of at least a size, for benchmarks. A keyer's time depends on how much of a picture is
// edge, and this has two people with loose hair and blurred hands.
func Busy(size image.Point) (*Plate, error) {
	even := func(side int) int { return max(side+side%2, leastSide) }
	return Render(Spec{Seed: 2, Width: even(size.X), Height: even(size.Y), Frames: 1})
}

// Plane returns the samples of Picture from Y, U or V of its first frame on, and their stride.
func (p *Plate) Plane(index int) (samples []byte, stride int) {
	size := p.Width * p.Height
	if index == 0 || p.FullChroma {
		return p.Picture[index*size:], p.Width
	}
	return p.Picture[size+(index-1)*size/4:], p.Width / 2
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) sign() float64 { return float64(2*d.IntN(2) - 1) }

func (d dice) chance(share float64) bool { return d.Float64() < share }
