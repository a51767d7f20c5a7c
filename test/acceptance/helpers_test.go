package acceptance

import (
	"bytes"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ntsc      = "30000/1001"
	h264NVENC = "-c:v h264_nvenc"
)

// result is a job that has succeeded.
type result struct {
	*exec.Cmd
	path, messages string
}

// run does a job, in the form that testmedia.Words takes, whose output has the given name.
func run(t *testing.T, output, job string, values ...string) result {
	t.Helper()
	path := filepath.Join(t.TempDir(), output)
	command := exec.CommandContext(t.Context(), testenv.Command(t), append(testmedia.Words("-nostdin -nostats "+job, values...), path)...)
	messages, err := command.CombinedOutput()
	require.NoError(t, err, "%v\n%s", command, messages)
	return result{command, path, string(messages)}
}

func cardName(t *testing.T) string {
	t.Helper()
	job := run(t, "out.nut", "--device cuda -f lavfi -i color=size=16x16 -frames:v 1"+rawOutput)
	_, name, _ := strings.Cut(job.messages, "device: ")
	name, _, _ = strings.Cut(name, "\n")
	return name
}

// simulatedCard is also true in a bundle that runs on the simulator.
func simulatedCard(t *testing.T) bool {
	t.Helper()
	return testenv.Simulated() || strings.Contains(cardName(t), "Simulated GPU")
}

// h264 gives an encoder with B-frames whose streams the card's NVDEC takes.
func h264(t *testing.T) string {
	t.Helper()
	if simulatedCard(t) {
		return "-pix_fmt yuv420p " + h264NVENC
	}
	return "-pix_fmt yuv420p -c:v libx264 -preset veryfast -qp 16 -sc_threshold 0"
}

// onCPU returns the frames of a job in yuv420p.
func onCPU(t *testing.T, job string, values ...string) []byte {
	t.Helper()
	return run(t, "cpu.mp4", "--device cpu "+job+" -c:v libx264 -preset ultrafast -crf 0", values...).pixels(t)
}

func (r result) pixels(t *testing.T) []byte { return testmedia.Pixels(t, r.path, "") }

func (r result) assertDecodedByNVDEC(t *testing.T) {
	t.Helper()
	assert.Contains(t, r.messages, " with NVDEC\n")
	assert.NotContains(t, r.messages, "decoding part of")
}

func (r result) assertEncodedBy(t *testing.T, encoder string) {
	t.Helper()
	assert.Contains(t, r.messages, " with "+encoder+"\n")
	assert.NotContains(t, r.messages, "warning")
}

func assertSame(t *testing.T, want, got []byte) {
	t.Helper()
	require.Equal(t, len(want), len(got)) //nolint:testifylint // Len would print every byte
	assert.True(t, bytes.Equal(want, got), "the pictures differ")
}

// assertAlike allows for a lossy encoder, but not for a frame that is out of its place.
func assertAlike(t *testing.T, want, got []byte, frameBytes int) {
	t.Helper()
	const leastPSNR = 30
	require.Equal(t, len(want), len(got)) //nolint:testifylint // Len would print every byte
	for start := 0; start < len(want); start += frameBytes {
		var squares float64
		for i := start; i < start+frameBytes; i++ {
			difference := float64(want[i]) - float64(got[i])
			squares += difference * difference
		}
		require.Greater(t, 10*math.Log10(255*255*float64(frameBytes)/squares), float64(leastPSNR), "frame %d", start/frameBytes)
	}
}

func everyNth(step, count int) (numbers []int) {
	for number := 0; number < count; number += step {
		numbers = append(numbers, number)
	}
	return numbers
}
