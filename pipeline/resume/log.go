package resume

import (
	"context"
	"log/slog"
	"sync"
)

// onceHandler passes each warning on once, since every piece is planned alike and has the same to say.
type onceHandler struct {
	slog.Handler
	said *sync.Map
}

func (h onceHandler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		if _, isRepeated := h.said.LoadOrStore(record.Message, true); isRepeated {
			return nil
		}
	}
	return h.Handler.Handle(ctx, record)
}
