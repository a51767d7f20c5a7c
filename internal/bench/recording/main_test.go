package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var small = settings{ffmpeg: "ffmpeg", width: 320, height: 180, length: time.Second, rounds: 1, frames: 5}

func TestPercentile(t *testing.T) {
	var samples []time.Duration
	for sample := time.Duration(200); sample > 0; sample-- {
		samples = append(samples, sample)
	}
	assert.EqualValues(t, 100, percentile(samples, 50))
	assert.EqualValues(t, 198, percentile(samples, 99))
	assert.EqualValues(t, 199, percentile(samples[:3], 50))
}

func TestDelayTable(t *testing.T) {
	var table strings.Builder
	require.NoError(t, small.compareDelay(&table))
	assert.Regexp(t, `the difference +-?\d+\.\d\d +-?\d+\.\d\d +3\n`, table.String())
}

func TestCPUTable(t *testing.T) {
	testenv.Long(t)
	var table strings.Builder
	require.NoError(t, small.compareCPU(&table))
	assert.Regexp(t, `--every-frame +\d\.\d{3} +\d+\.\d +8 +\d\.\d{3}\n`, table.String())
	assert.Regexp(t, `stand-in portal +\d\.\d{3} +\d+\.\d `, table.String())
}
