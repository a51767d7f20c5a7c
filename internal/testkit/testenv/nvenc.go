package testenv

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// NVENCSettings are what the simulated NVENC was told, by name, such as "gop" or "max_bit_rate".
type NVENCSettings map[string]int

var nvencNote = regexp.MustCompile(`simulated NVENC: ([\w =]+);`)

// NVENCSettingsIn returns the settings that the simulated NVENC has written into a file, at each keyframe.
func NVENCSettingsIn(t testing.TB, path string) (all []NVENCSettings) {
	t.Helper()
	stream, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, note := range nvencNote.FindAllSubmatch(stream, -1) {
		settings := NVENCSettings{}
		for pair := range strings.FieldsSeq(string(note[1])) {
			name, value, _ := strings.Cut(pair, "=")
			settings[name], err = strconv.Atoi(value)
			require.NoError(t, err)
		}
		all = append(all, settings)
	}
	require.NotEmpty(t, all, "%s is not from the simulated NVENC", path)
	return all
}
