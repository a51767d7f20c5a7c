package jobs

import "github.com/gofilter/gofilter/pipeline"

// The tests use the names of the API without their package, so that a job can be read in a line or two.
type (
	Audio          = pipeline.Audio
	Coder          = pipeline.Coder
	DropPolicy     = pipeline.DropPolicy
	Input          = pipeline.Input
	InputStats     = pipeline.InputStats
	Job            = pipeline.Job
	Muxer          = pipeline.Muxer
	MuxerConfig    = pipeline.MuxerConfig
	Options        = pipeline.Options
	Output         = pipeline.Output
	Packet         = pipeline.Packet
	Pipeline       = pipeline.Pipeline
	Source         = pipeline.Source
	SourceConfig   = pipeline.SourceConfig
	Stats          = pipeline.Stats
	Stream         = pipeline.Stream
	StreamSettings = pipeline.StreamSettings
	Timing         = pipeline.Timing
	Video          = pipeline.Video
)

const (
	ConstantTiming = pipeline.ConstantTiming
	Copy           = pipeline.Copy
	DropNewest     = pipeline.DropNewest
	DropOldest     = pipeline.DropOldest
	Forever        = pipeline.Forever
	OnRequest      = pipeline.OnRequest
	VariableTiming = pipeline.VariableTiming
	Wait           = pipeline.Wait
)

var (
	ErrClosed      = pipeline.ErrClosed
	ErrDamaged     = pipeline.ErrDamaged
	ErrInterrupted = pipeline.ErrInterrupted
	ErrInvalidJob  = pipeline.ErrInvalidJob
	NewSource      = pipeline.NewSource
	Open           = pipeline.Open
	OpenMuxer      = pipeline.OpenMuxer
	Run            = pipeline.Run
)
