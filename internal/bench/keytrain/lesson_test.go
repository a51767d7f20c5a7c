package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

func TestALessonsExamplesStandForItsPlate(t *testing.T) {
	plate, err := plates.Render(plates.Spec{Screen: plates.Blue, Seed: 1, Width: 256, Height: 144, Frames: 1})
	require.NoError(t, err)
	for name, plate := range map[string]*plates.Plate{"plain": plate, "enlarged": enlarged(plate, 1.5, true)} {
		l := lessonOf(plate)
		require.NotNil(t, l, name)
		var cover, drawnCover, solid, miss float32
		for _, alpha := range plate.Alpha {
			cover += float32(alpha) / 255 / float32(len(plate.Alpha))
		}
		for _, e := range l.examples {
			drawnCover += e.alpha[0] * e.weight * l.Share / examplesPerLesson
			if difference := e.seen.luma[3] - e.truth.luma[3]; e.settled == 1 && e.alpha[3] == 1 {
				solid, miss = solid+1, miss+codesPerUnit*max(difference, -difference)
			}
		}
		assert.InDelta(t, cover, drawnCover, 0.02, name)
		assert.Less(t, miss/solid, float32(5), name)
	}
}

func TestAPlateWhoseScreenIsNotFoundGivesNoLesson(t *testing.T) {
	plate, err := plates.Render(plates.Spec{Seed: 1, Width: 64, Height: 36, Frames: 1})
	require.NoError(t, err)
	for i := plate.Width * plate.Height; i < len(plate.Picture); i++ {
		plate.Picture[i] = 128
	}
	assert.Nil(t, lessonOf(plate))
}
