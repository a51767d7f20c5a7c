package cli

import (
	"context"
	"os"
	"strings"

	"github.com/gofilter/gofilter/internal/cli/listing"
)

// listings returns the options that print what this build has, in FFmpeg's layout.
func (c *command) listings() (table optionTable) {
	for _, l := range listing.All() {
		o := option{usage: l.Name, help: l.Help, aliases: map[string]string{"L": "license"}[l.Name]}
		o.set = func(string) error {
			c.list = l.Print
			return nil
		}
		table = append(table, o)
	}
	return table
}

// printHelp takes a topic of FFmpeg's, such as "long" or "muxer=mp4".
func printHelp(ctx context.Context, topic string) error {
	switch kind, name, isNamed := strings.Cut(topic, "="); {
	case !isNamed:
		return runHelp(ctx, nil, os.Stdout)
	case kind == "filter" && !isNamedFFmpeg():
		return runHelp(ctx, []string{name}, os.Stdout)
	default:
		if err := listing.Topic(os.Stdout, kind, name); err != nil {
			return usageError{err}
		}
		return nil
	}
}
