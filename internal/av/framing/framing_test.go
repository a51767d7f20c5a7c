package framing

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func isCut(format string, data []byte) bool {
	return IsCut(format, bytes.NewReader(data), int64(len(data)))
}

func sample(t *testing.T, format string) []byte {
	source := "testsrc2=size=32x32:duration=0.4"
	switch format {
	case "aiff", "caf", "w64", "wav":
		source = "sine=duration=0.05"
	case "ogg":
		source = "sine=duration=1 -c:a flac -page_duration 100000"
	case "dv":
		source = "color=size=720x576:duration=0.08"
	}
	data, err := os.ReadFile(testmedia.Make(t, "sample", "-f lavfi -i "+source+" -f "+format))
	require.NoError(t, err)
	return data
}

func TestCutsAreSeenAtNearlyEveryByte(t *testing.T) {
	for format := range checks {
		data := sample(t, format)
		assert.False(t, isCut(format, data), format)
		// Past the header, and before an index at the end.
		from, to, missed := len(data)*6/10, len(data)*8/10, 0
		for size := from; size < to; size++ {
			if !isCut(format, data[:size]) {
				missed++
			}
		}
		allowed := map[string]int{"mpegts": (to - from) / 50, "flv": (to - from) / 25}[format] // between two packets
		assert.LessOrEqual(t, missed, allowed, format)
	}
}

func TestWhatFollowsTheEndIsNoCut(t *testing.T) {
	tag := "TAG" + strings.Repeat("x", 125)
	for _, format := range []string{"aiff", "apng", "asf", "avi", "caf", "gif", "mxf", "ogg", "w64", "wav"} {
		assert.False(t, isCut(format, append(sample(t, format), tag...)), format)
	}
}

func TestAPlaceholderIsNoLength(t *testing.T) {
	for length, want := range map[string]bool{
		"\x00\x00\x00\x00": false, "\xff\xff\xff\xff": false, "\x24\xf0\xff\x7f": false, "\x24\x00\x00\x80": false, "\x00\x00\x00\x60": true,
	} {
		assert.Equal(t, want, isCut("wav", []byte("RIFF"+length+"WAVE")), "%x", length)
	}
}

func TestALaterChunkOfALargeAVIMayBeCut(t *testing.T) {
	const first = "RIFF\x04\x00\x00\x00AVI "
	assert.False(t, isCut("avi", []byte(first+"RIFF\x04\x00\x00\x00AVIX")))
	assert.True(t, isCut("avi", []byte(first+"RIFF\x00\x10\x00\x00AVIX")))
}

func TestAFileThatCannotBeReadIsNotCut(t *testing.T) {
	assert.False(t, IsCut("gif", io.NewSectionReader(strings.NewReader("GIF89a"), 0, 6), 1000))
}

func TestNoContentsCauseAPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for format := range checks {
		whole := sample(t, format)
		for range 300 {
			data := bytes.Clone(whole[:1+random.IntN(min(len(whole), 2000))])
			for range 20 {
				data[random.IntN(min(len(data), 100))] = byte(random.Uint32())
			}
			assert.NotPanics(t, func() { isCut(format, data) }, format)
		}
	}
}
