package resume

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/pipeline"
)

func TestAJobWithNoOutputHasAnOwnerOfItsOwn(t *testing.T) {
	inputs := []pipeline.Input{{URL: "in.mp4"}}
	without := &Job{job: pipeline.Job{Inputs: inputs}}
	with := &Job{job: pipeline.Job{Inputs: inputs, Outputs: []pipeline.Output{{URL: "out.mp4"}}}}

	assert.NotEqual(t, with.owner(), without.owner())
}
