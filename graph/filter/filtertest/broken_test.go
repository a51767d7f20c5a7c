package filtertest

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
)

func TestMain(m *testing.M) {
	Main(m, Kernels{Source: "testdata/dilate.cu", PTX: "testdata/dilate.ptx"})
}

// report keeps what Check says.
type report struct {
	testing.TB
	strings.Builder
}

func (r *report) Errorf(format string, arguments ...any) { fmt.Fprintf(r, format, arguments...) }

func check(t *testing.T, definition filter.Definition, cases ...Case) string {
	r := &report{TB: t}
	Check(r, definition, cases...)
	return r.String()
}

var brighter = Case{Changes: []graph.Option{graph.Set("amount", "9")}, Options: []graph.Option{graph.Set("amount", "5")}}

func TestASoundFilterPasses(t *testing.T) { assert.Empty(t, check(t, specimenWith(sound), brighter)) }

func TestEachFlawIsFoundAndNamed(t *testing.T) {
	for flaw, message := range map[flaw]string{
		hasNoHelp:            "the option amount lacks Help",
		bindsToACopy:         "the option is bound to a copy",
		panicsOnAnOption:     `given amount="", it panics`,
		misnamesAFormat:      `input 0 takes "gray8", which is not libav's own name`,
		hasAnImpureOutput:    "Output changes the Filter",
		keepsStateShared:     "Open or a Processor changes the Filter",
		panicsOnOnePixel:     "on 1x1 [gray]: it panics",
		assumesAStride:       "with unaligned inputs and negative strides",
		skipsTheLastByte:     "is every sample written?",
		misreadsStrips:       "on several threads of the CPU",
		writesToItsInput:     "it writes to input 0, which is borrowed",
		releasesItsInput:     "it releases input 0, which is borrowed",
		retimesItsInput:      "it sets the time or tags of input 0",
		emitsItsInput:        "it emits a frame that it does not own",
		emitsNothing:         "it emits nothing in 4 frames",
		emitsAnotherSize:     "but its Output gave",
		releasesItsResult:    "it releases a frame that it has emitted",
		reusesItsResult:      "it writes to a frame that it has emitted",
		forgetsTheTime:       "frame 0 has no timestamp",
		repeatsTheTime:       "its timestamps do not rise",
		leaksAFrame:          "it leaks 4 frames",
		leaksItsPool:         "it leaves a Pool or a Transfer open",
		ignoresDisabled:      "while disabled, frame 1 is not its input",
		ignoresChanges:       "it must heed Input.Changed",
		resetsAtAChange:      "is its state kept?",
		differsOnCUDA:        "on CUDA, frame 0 differs",
		claimsTimeInvariance: "it declares TimeInvariant, but the same picture gives another result",
		claimsToBeResumable:  "when it is opened in mid-stream, frame 0 differs",
		passesFalseBands:     "its band data says that part of frame 1 is as in frame 0",
		endsItsStream:        "only a source can end its stream",
	} {
		assert.Contains(t, check(t, specimenWith(flaw), brighter), message)
	}
}

func TestAGoroutineThatOutlivesTheFilterIsFound(t *testing.T) {
	defer func(was time.Duration) { closeTimeout = was }(closeTimeout)

	closeTimeout, endOfTest = 10*time.Millisecond, make(chan struct{})
	defer close(endOfTest)
	said := check(t, specimenWith(leaksAGoroutine), Case{Sizes: []image.Point{{2, 2}}})
	assert.Contains(t, said, "it leaves a goroutine running")
	assert.Contains(t, said, "specimen_test.go", "where it was started")
}

func TestAGoroutineThatEndsDoesNotHideOneThatStays(t *testing.T) {
	defer func(was time.Duration) { closeTimeout = was }(closeTimeout)
	closeTimeout = 10 * time.Millisecond
	endEarlier, endLater := make(chan struct{}), make(chan struct{})
	defer close(endLater)

	go func() { <-endEarlier }()
	d, err := openDevices(false)
	require.NoError(t, err)
	close(endEarlier)
	go func() { <-endLater }()

	assert.ErrorContains(t, d.close(true), "it leaves a goroutine running")
}

func TestMistakesInADefinitionOrACaseAreNamed(t *testing.T) {
	renamed := func(name string) filter.Definition {
		definition := specimenWith(sound)
		definition.Name = name
		return definition
	}
	assert.Contains(t, check(t, filter.Definition{Name: "empty"}), "has no New")
	assert.Contains(t, check(t, renamed("a,b")), `a graph cannot name it "a,b"`)
	assert.Contains(t, check(t, renamed("")), `a graph cannot name it ""`)
	assert.Contains(t, check(t, renamed("crop")), "its option 1 is amount, where libavfilter's crop has out_w")
	assert.Contains(t, check(t, renamed("mine"), Case{Options: []graph.Option{graph.Set("amont", "1")}}), `it declares no option "amont"`)
}
