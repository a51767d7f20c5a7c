package plates

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
)

// A camera turns light into compressed video.
type camera struct {
	// grain is the deviation of the noise in full light. It falls with the square root of the light.
	grain float64
	// blotches is the strength of colour noise a few pixels wide, such as a phone's denoiser leaves.
	blotches float64
	// black is the signal that is recorded as 0.
	black        float64
	sharpening   float64
	mixesSignals bool
	crf          int
	random       dice
}

func newCamera(look style, random dice) camera {
	c := camera{
		grain: random.between(0.01, 0.03), crf: 14 + random.IntN(9),
		sharpening: look.sharpening, mixesSignals: look.mixesSignals, random: random,
	}
	if look.assorted {
		c.grain, c.crf = max(look.random.between(-0.006, 0.036), 0), 4+look.random.IntN(22)
		c.black, c.blotches = look.random.between(-0.09, 0.04), max(look.random.between(-0.08, 0.04), 0)
	}
	return c
}

// record returns the planes of one noisy picture.
func (c camera) record(v view) []float64 {
	noisy := func(light float64) float64 { return light + c.grain*math.Sqrt(light+0.01)*c.random.NormFloat64() }
	signals := newLayer(v.screen.bounds)
	for i, lit := range v.lit.pixels {
		seen := lit.over(v.screen.pixels[i]).light
		if c.mixesSignals && lit.alpha > 0 {
			seen = v.screen.pixels[i].light.signal().toward(lit.color().signal(), lit.alpha).light()
		}
		signal := seen.each(noisy).signal()
		if x, y := float64(i%v.screen.bounds.Dx())/3, float64(i/v.screen.bounds.Dx())/3; c.blotches > 0 {
			signal = signal.plus(rgb{mottle(x, y), 0, mottle(x+999, y)}.times(c.blotches))
		}
		signals.pixels[i] = pixel{signal, 1}
	}
	return c.develop(signals)
}

// foreground is what the camera would make of the subject alone, with no noise.
func (c camera) foreground(subject *layer) []float64 {
	signals := newLayer(subject.bounds)
	for i, p := range subject.pixels {
		signals.pixels[i] = pixel{p.color().signal(), 1}.times(p.alpha)
	}
	return c.develop(signals)
}

// develop sharpens a layer of signals and sets its black, and returns three planes of codes.
func (c camera) develop(signals *layer) []float64 {
	blurred := signals
	if c.sharpening > 0 {
		blurred = &layer{signals.bounds, slices.Clone(signals.pixels)}
		blurred.soften(0.25)
		blurred.soften(0.25)
	}
	size := len(signals.pixels)
	planes := make([]float64, 3*size)
	for i, p := range signals.pixels {
		sharp := p.color().toward(blurred.pixels[i].color(), -c.sharpening)
		planes[i], planes[size+i], planes[2*size+i] = sharp.each(func(s float64) float64 { return unit((s - c.black) / (1 - c.black)) }).yuv()
	}
	return planes
}

func toBytes(codes []float64) []byte {
	samples := make([]byte, len(codes))
	for i, code := range codes {
		samples[i] = toByte(code)
	}
	return samples
}

// Subsample turns the three planes of a 4:4:4 picture into yuv420p, with chroma sited at the left as in H.264.
func Subsample(planes []float64, width int) []byte {
	size := len(planes) / 3
	picture := toBytes(planes[:size])
	for row := size; row < len(planes); row += 2 * width {
		column := func(x int) float64 { return planes[row+x] + planes[row+width+x] }
		for x := 0; x < width; x += 2 {
			picture = append(picture, toByte((column(max(x-1, 0))+2*column(x)+column(x+1))/8))
		}
	}
	return picture
}

func compress(spec Spec, crf int, recorded []byte) (h264, decoded []byte, err error) {
	pixel := "yuv420p"
	if spec.FullChroma {
		pixel = "yuv444p"
	}
	h264, err = ffmpeg(recorded, "-f", "rawvideo", "-pix_fmt", pixel, "-s", fmt.Sprintf("%dx%d", spec.Width, spec.Height),
		"-r", strconv.Itoa(FrameRate), "-i", "-", "-vf", "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709",
		"-c:v", "libx264", "-preset", "fast", "-crf", strconv.Itoa(crf), "-threads", "1", "-f", "h264", "-")
	if err != nil {
		return nil, nil, err
	}
	decoded, err = ffmpeg(h264, "-f", "h264", "-i", "-", "-f", "rawvideo", "-")
	return h264, decoded, err
}

func ffmpeg(input []byte, arguments ...string) ([]byte, error) {
	var messages bytes.Buffer
	command := exec.Command("ffmpeg", append([]string{"-v", "error"}, arguments...)...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("ffmpeg: %w: %s", err, &messages)
	}
	return output, nil
}
