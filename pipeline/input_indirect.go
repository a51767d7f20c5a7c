package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/syntax"
)

// readLocations returns the inputs, and the files that they or the graphs name and libav opens by itself.
func (p *Pipeline) readLocations() []location {
	var locations []location
	var names []string
	graphs := slices.Clone(p.job.Graphs)
	for _, out := range p.job.Outputs {
		graphs = append(graphs, out.Video.Filter, out.Audio.Filter)
	}
	for _, in := range p.inputs {
		locations = append(locations, in.location)
		switch parts, joined := strings.CutPrefix(in.location.url, "concat:"); {
		case joined:
			names = append(names, strings.Split(parts, "|")...)
		case in.Format == "lavfi":
			graphs = append(graphs, in.URL)
		case in.location.info != nil && in.pipe == nil && in.demuxer.Format.Name() == "concat":
			names = append(names, listedFiles(in.location.path)...)
		}
	}
	for _, text := range graphs {
		names = append(names, movieFiles(text)...)
	}
	for _, name := range names {
		locations = append(locations, locate(name))
	}
	return locations
}

// listedFiles reads a list of the format concat, whose names are relative to its own folder.
func listedFiles(path string) (names []string) {
	list, _ := os.ReadFile(path) // libav has just read it
	for line := range strings.Lines(string(list)) {
		if written, found := strings.CutPrefix(strings.TrimSpace(line), "file "); found {
			name := strings.TrimPrefix(syntax.Unquote(written), "file:")
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			names = append(names, name)
		}
	}
	return names
}

func movieFiles(text string) (names []string) {
	written, _ := syntax.Parse(text) // a fault is reported where the graph is used
	for _, filter := range slices.Concat(written.Chains...) {
		if filter.Name.Text != "movie" && filter.Name.Text != "amovie" {
			continue
		}
		for position, argument := range filter.Arguments {
			if argument.Key.Text == "filename" || position == 0 && argument.Key.Text == "" {
				names = append(names, argument.Value.Text)
			}
		}
	}
	return names
}
