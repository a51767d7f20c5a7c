package pipeline

import (
	"context"
	"log/slog"

	"github.com/gofilter/gofilter/internal/av"
)

// RestoreLog gives libav's log back to gofilter. An application takes it as it would anyway, by av_log_set_callback or
// go-astiav's SetLogCallback, at any time. Its callback and its log level then apply to its own calls of libav, while
// each job keeps its messages. After RestoreLog, the application's messages go to slog.Default() again, from warnings up.
//
// It may be called from any goroutine.
func RestoreLog() { av.RestoreLog() }

// asApplication runs a callback. What it does with libav is its own, and not the job's to log or to check.
func asApplication(callback func() error) error { return av.Scope{}.Claim(callback) }

// debugHandler lowers all messages to the level Debug. libav has much to say of a loss on the network, or a seek in MPEG-TS.
type debugHandler struct{ slog.Handler }

func (h debugHandler) Enabled(ctx context.Context, _ slog.Level) bool {
	return h.Handler.Enabled(ctx, slog.LevelDebug)
}

func (h debugHandler) Handle(ctx context.Context, record slog.Record) error {
	record.Level = slog.LevelDebug
	return h.Handler.Handle(ctx, record)
}
