package pipeline

import (
	"context"
	"log/slog"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
)

// secretsOf collects those of all that a job names.
func secretsOf(job Job) (known secret.Known) {
	for _, in := range job.Inputs {
		if in.Format == "lavfi" {
			known.AddText(in.URL)
		} else {
			known.AddURL(in.URL)
		}
		known.AddOptions(in.Options)
	}
	for _, text := range job.Graphs {
		known.AddText(text)
	}
	for _, out := range job.Outputs {
		mux.AddSecrets(&known, mux.Config{URL: out.URL, Format: out.Format, Options: av.Options(out.Options)})
		for _, s := range out.allSettings() {
			known.AddText(s.Filter)
			known.AddText(s.Video.Filter)
			known.AddText(s.Audio.Filter)
		}
	}
	return known
}

// discreetHandler keeps URLs' secrets from a logger, whichever part of the job speaks.
type discreetHandler struct {
	slog.Handler
	known secret.Known
}

func (h discreetHandler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.known.HideURLs(record.Message), record.PC)
	record.Attrs(func(attribute slog.Attr) bool {
		clean.AddAttrs(h.hide(attribute))
		return true
	})
	return h.Handler.Handle(ctx, clean)
}

func (h discreetHandler) hide(attribute slog.Attr) slog.Attr {
	text := attribute.Value.Resolve().String()
	if hidden := h.known.HideURLs(text); hidden != text {
		return slog.String(attribute.Key, hidden)
	}
	return attribute
}

func (h discreetHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	var clean []slog.Attr
	for _, attribute := range attributes {
		clean = append(clean, h.hide(attribute))
	}
	return discreetHandler{h.Handler.WithAttrs(clean), h.known}
}

func (h discreetHandler) WithGroup(name string) slog.Handler {
	return discreetHandler{h.Handler.WithGroup(name), h.known}
}

// discreet is for each error that leaves the package.
func (p *Pipeline) discreet(err error) error { return secret.Error(err, p.secrets.HideURLs) }
