package harness_test

import (
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"hash"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "record the digests of the scenes that run")

const digestsPath = "testdata/digests.txt"

// digest stands for all that a test's scenes wrote.
type digest struct{ hash.Hash }

func newDigest() digest { return digest{sha256.New()} }

func (d digest) addOutputs(s *stage) {
	for _, p := range s.planes {
		for y := 0; p.output && y < p.height; y++ {
			d.Write(p.row(y))
		}
	}
}

func (d digest) requireRecorded(t *testing.T) {
	text, err := os.ReadFile(digestsPath)
	require.NoError(t, err)
	lines, name := slices.Collect(strings.Lines(string(text))), t.Name()+" "
	line := name + hex.EncodeToString(d.Sum(nil)[:8]) + "\n"
	if *update {
		lines = append(slices.DeleteFunc(lines, func(old string) bool { return strings.HasPrefix(old, name) }), line)
		slices.Sort(lines)
		require.NoError(t, os.WriteFile(digestsPath, []byte(strings.Join(lines, "")), 0o600))
	}
	require.True(t, slices.Contains(lines, line), "the portable kernel's bytes are not those of %s; -update records new ones", digestsPath)
}
