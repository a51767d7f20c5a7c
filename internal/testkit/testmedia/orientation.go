package testmedia

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// SetDisplayMatrix edits an MP4's track header, since older FFmpegs cannot write a mirroring one.
func SetDisplayMatrix(t testing.TB, path string, matrix [4]int32) {
	t.Helper()
	const matrixInHeader, fractionBits = 44, 16
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	cells := file[bytes.LastIndex(file, []byte("tkhd"))+matrixInHeader:]
	for i, cell := range []int{0, 1, 3, 4} {
		binary.BigEndian.PutUint32(cells[4*cell:], uint32(matrix[i]<<fractionBits))
	}
	require.NoError(t, os.WriteFile(path, file, 0o600))
}
