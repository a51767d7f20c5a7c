package plates

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"strconv"
)

// A camera turns light into compressed 4:2:0 video.
type camera struct {
	// grain is the deviation of the noise in full light. It falls with the square root of the light.
	grain  float64
	crf    int
	random dice
}

func newCamera(random dice) camera {
	return camera{random.between(0.01, 0.03), 14 + random.IntN(9), random}
}

// record returns one noisy picture in yuv420p.
func (c camera) record(seen *layer) []byte {
	size := len(seen.pixels)
	planes := make([]float64, 3*size)
	noisy := func(light float64) float64 { return light + c.grain*math.Sqrt(light+0.01)*c.random.NormFloat64() }
	for i, p := range seen.pixels {
		planes[i], planes[size+i], planes[2*size+i] = rgb{noisy(p.light.r), noisy(p.light.g), noisy(p.light.b)}.yuv()
	}
	return Subsample(planes, seen.bounds.Dx())
}

// Subsample turns the three planes of a 4:4:4 picture into yuv420p, with chroma sited at the left as in H.264.
func Subsample(planes []float64, width int) []byte {
	size := len(planes) / 3
	picture := make([]byte, size, size*3/2)
	for i := range picture {
		picture[i] = toByte(planes[i])
	}
	for row := size; row < len(planes); row += 2 * width {
		column := func(x int) float64 { return planes[row+x] + planes[row+width+x] }
		for x := 0; x < width; x += 2 {
			picture = append(picture, toByte((column(max(x-1, 0))+2*column(x)+column(x+1))/8))
		}
	}
	return picture
}

func compress(spec Spec, crf int, recorded []byte) (h264, decoded []byte, err error) {
	h264, err = ffmpeg(recorded, "-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", fmt.Sprintf("%dx%d", spec.Width, spec.Height),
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
