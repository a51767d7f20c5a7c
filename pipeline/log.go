package pipeline

import "github.com/gofilter/gofilter/internal/av"

// RestoreLog gives libav's log back to gofilter. An application takes it as it would anyway, by av_log_set_callback or
// go-astiav's SetLogCallback, at any time. Its callback and its log level then apply to its own calls of libav, while
// each job keeps its messages. After RestoreLog, the application's messages go to slog.Default() again, from warnings up.
//
// It may be called from any goroutine.
func RestoreLog() { av.RestoreLog() }

// asApplication runs a callback. What it does with libav is its own, and not the job's to log or to check.
func asApplication(callback func() error) error { return av.Scope{}.Claim(callback) }
