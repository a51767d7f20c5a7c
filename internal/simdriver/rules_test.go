package simdriver_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// TestRules runs each rule of testdata in a process of its own, since some end in a fault.
func TestRules(t *testing.T) {
	testenv.RequireSimulator(t)
	built := filepath.Join(testenv.Root(), "build", "rules")
	output(t, exec.Command("make", "-j2", "-C", testenv.Root(), "simdriver-rules"))
	env := testenv.Env(testenv.Kernels(t, "testdata/kernels.cu", filepath.Join(built, "kernels.ptx")))
	rules := strings.Fields(string(output(t, exec.Command(filepath.Join(built, "rules")))))
	require.NotEmpty(t, rules)

	totals := map[string]testenv.Counters{
		"pinned_sources_are_read_late_and_pageable_ones_at_once": {
			BytesUploaded: 2, BytesDownloaded: 2, LiveAllocations: 3, LiveHandles: 2,
		},
		"threads_shuffle_and_meet_at_barriers": {Launches: 1, BytesDownloaded: 8, LiveAllocations: 1, LiveHandles: 2},
		"a_new_bit_rate_forces_an_idr":         {FramesEncoded: 4, Reconfigurations: 1, LiveAllocations: 1, LiveHandles: 5},
	}
	for name := range totals {
		require.Contains(t, rules, name)
	}
	for _, name := range rules {
		t.Run(name, func(t *testing.T) {
			rule := exec.Command(filepath.Join(built, "rules"), filepath.Join(built, "kernels.ptx"), name)
			rule.Env = env
			if strings.HasSuffix(name, "faults_on_the_host") {
				assert.ErrorContains(t, rule.Run(), "segmentation fault")
				return
			}
			output(t, rule)
			if want, counted := totals[name]; counted {
				assert.Equal(t, want, testenv.CountersOf(t, rule))
			}
		})
	}
}

// output runs a command that must succeed.
func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var messages strings.Builder
	command.Stderr = &messages
	result, err := command.Output()
	require.NoError(t, err, messages.String())
	return result
}
