package simdriver_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// complaints has what the driver must print during some of the rules.
var complaints = map[string]string{
	"two_threads_cannot_write_one_shared_byte": `use_shared: thread \(5,1,0\) of block \(0,0,0\) writes byte 6 of shared memory, ` +
		`which thread \(3,0,0\) wrote with no barrier between, at line \d+ of the PTX`,
	"a_shared_read_cannot_follow_a_write":                    `thread \(1,0,0\) .* reads byte 0 .* thread \(0,0,0\) wrote`,
	"a_shared_write_cannot_follow_a_read":                    `thread \(1,0,0\) .* writes byte 0 .* thread \(0,0,0\) read`,
	"a_shared_write_races_with_any_other_reader":             `thread \(0,0,0\) .* writes byte 0 .* thread \(1,0,0\) read`,
	"a_shuffle_is_not_a_barrier":                             `thread \(0,0,0\) .* reads byte 4 .* thread \(1,0,0\) wrote`,
	"every_byte_of_a_shared_read_must_be_written":            `reads byte 3 of shared memory, which no thread has written`,
	"a_block_does_not_inherit_shared_memory":                 `block \(0,0,0\) reads byte 0 of shared memory, which no thread has written`,
	"plain_pointers_are_checked_to_the_byte":                 `accesses 4 bytes at 0x\w+14, outside its context's allocations, at line \d+`,
	"an_integer_cannot_be_divided_by_zero":                   `divides an integer by zero`,
	"a_library_runs_only_for_the_text_that_it_was_made_from": `no library was made from this PTX`,
}

// TestRules runs each rule of testdata in a process of its own, since some end in a fault.
func TestRules(t *testing.T) {
	testenv.RequireSimulator(t)
	built := filepath.Join(testenv.Root(), "build", "rules")
	output(t, exec.Command("make", "-j2", "-C", testenv.Root(), "simdriver-rules"))
	translated, untranslatable := filepath.Join(built, "kernels.ptx"), filepath.Join(built, "untranslatable.ptx")
	kernels := map[string]testenv.Setting{
		translated:     testenv.Kernels(t, "", translated),
		untranslatable: testenv.Kernels(t, "testdata/untranslatable.cu", untranslatable),
	}
	rules := strings.Fields(string(output(t, exec.Command(filepath.Join(built, "rules")))))
	require.NotEmpty(t, rules)

	totals := map[string]testenv.Counters{
		"pinned_sources_are_read_late_and_pageable_ones_at_once": {
			BytesUploaded: 2, BytesDownloaded: 2, QueueWaits: 2, LiveAllocations: 3, LiveHandles: 2,
		},
		"threads_shuffle_and_meet_at_barriers": {Launches: 1, BytesDownloaded: 8, QueueWaits: 2, LiveAllocations: 1, LiveHandles: 2},
		"a_new_bit_rate_forces_an_idr":         {FramesEncoded: 4, Reconfigurations: 1, QueueWaits: 4, LiveAllocations: 1, LiveHandles: 5},
	}
	for name := range totals {
		require.Contains(t, rules, name)
	}
	for name := range complaints {
		require.Contains(t, rules, name)
	}
	for _, name := range rules {
		t.Run(name, func(t *testing.T) {
			ptx := translated
			if strings.HasPrefix(name, "host_twins") {
				ptx = untranslatable
			}
			rule := exec.Command(filepath.Join(built, "rules"), ptx, name)
			rule.Env = testenv.Env(kernels[ptx])
			if strings.HasSuffix(name, "faults_on_the_host") {
				assert.ErrorContains(t, rule.Run(), "segmentation fault")
				return
			}
			printed, err := rule.CombinedOutput()
			require.NoError(t, err, string(printed))
			if want, complains := complaints[name]; complains {
				assert.Regexp(t, want, string(printed))
			}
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
