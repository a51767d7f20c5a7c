package flow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline"
)

// maxRequestBytes is half of what Temporal takes as one payload.
const maxRequestBytes = 1 << 20

// url matches what libav has no protocol for, such as s3://, once the path has been cleaned.
var url = regexp.MustCompile(`^(file:|\w+:/)`)

// Request is the input of the workflow, and so is in its history.
type Request struct {
	// Job names its files by their keys in the workers' store.
	Job         pipeline.Job
	ChunkLength time.Duration
	// Overwrite lets the job replace files of the store, other than its inputs.
	Overwrite bool
}

// Check refuses what no worker would run, and what must not enter a history. Its errors show no secrets.
func (r Request) Check() error {
	if err := r.checkSecrets(); err != nil {
		return err
	}
	for _, key := range slices.Concat(r.inputs(), r.Destinations()) {
		if protocol := av.Protocol(key); key == "-" || protocol != "" && protocol != "file" || url.MatchString(key) {
			return errors.New("a job on a cluster cannot name a pipe or a URL, only a path inside the workers' store, such as videos/in.mp4")
		}
		if err := store.CheckKey(key); err != nil {
			return err
		}
	}
	for _, out := range r.Job.Outputs {
		if out.Video.Pass != 0 || slices.ContainsFunc(out.PerStream, func(s pipeline.StreamSettings) bool { return s.Video.Pass != 0 }) {
			return errors.New("-pass does not work on a cluster, since a job cannot read the log of another; use -crf")
		}
	}
	return r.checkInputFilters()
}

// checkInputFilters allows those that options such as -async stand for. The library trusts them, and confines only graphs.
func (r Request) checkInputFilters() error {
	for _, in := range r.Job.Inputs {
		for _, settings := range in.PerStream {
			for _, filter := range settings.Filters {
				if !slices.Contains([]string{"aresample", "volume", "setfield"}, filter.Name) {
					return fmt.Errorf("the filter %q belongs in a graph, and not in the settings of an input", filter.Name)
				}
			}
		}
	}
	return nil
}

func (r Request) checkSecrets() error {
	const why = "would be kept in the workflow's history, so it cannot be part of a job"
	var options []string
	for _, in := range r.Job.Inputs {
		options = slices.AppendSeq(options, maps.Keys(in.Options))
	}
	for _, out := range r.Job.Outputs {
		options = slices.AppendSeq(options, maps.Keys(out.Options))
	}
	for _, option := range options {
		if name, _, _ := strings.Cut(option, ":"); secret.IsOption(name) {
			return fmt.Errorf("the value of -%s is a secret, which %s", name, why)
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if len(text) > maxRequestBytes {
		return fmt.Errorf("the job has %d bytes with its graphs and attachments, and the most is %d", len(text), maxRequestBytes)
	}
	// Going by the JSON misses no field.
	for tokens := json.NewDecoder(bytes.NewReader(text)); ; {
		token, err := tokens.Token()
		if err != nil {
			return nil //nolint:nilerr // it is the end
		}
		if field, isText := token.(string); isText && secret.Text(field) != field {
			return errors.New("a password, or the user name or the query of a URL, " + why)
		}
	}
}

func (r Request) inputs() (keys []string) {
	for _, in := range r.Job.Inputs {
		if step.ReadsStore(in) {
			keys = append(keys, inputKey(in))
		}
	}
	return keys
}

func inputKey(in pipeline.Input) string { return path.Clean(in.URL) }

// Destinations returns the keys that the outputs name.
func (r Request) Destinations() (keys []string) {
	for _, out := range r.Job.Outputs {
		keys = append(keys, step.Destinations(out)...)
	}
	return keys
}

// NeedsGPU reports whether the job names a GPU, or an encoder that has no software to fall back on.
func (r Request) NeedsGPU() bool {
	if kind := r.Job.DeviceConfig.Kind; kind != hwctx.Auto && kind != hwctx.CPU {
		return true
	}
	var codecs []string
	for _, out := range r.Job.Outputs {
		codecs = append(codecs, out.Video.Codec)
		for _, s := range out.PerStream {
			codecs = append(codecs, s.Codec, s.Video.Codec)
		}
	}
	return slices.ContainsFunc(codecs, func(codec string) bool {
		_, maker, _ := strings.Cut(codec, "_")
		return maker == "nvenc" || maker == "vaapi" || maker == "qsv"
	})
}
