package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/chunk"
	"github.com/gofilter/gofilter/pipeline/internal/demux"
)

// This file says what pieces depend on, so that those of different jobs are never mixed.

// settingsDigest leaves out where things are, and all that changes no result.
func settingsDigest(job Job) string {
	job.DeviceConfig, job.FilterDevices, job.FilterThreads, job.Limits, job.Confinement = hwctx.Config{}, graph.Devices{}, 0, graph.Limits{}, nil
	job.Inputs, job.Outputs = slices.Clone(job.Inputs), slices.Clone(job.Outputs)
	for i := range job.Inputs {
		job.Inputs[i].URL, job.Inputs[i].Timeout = "", 0
	}
	for i := range job.Outputs {
		job.Outputs[i].URL, job.Outputs[i].Overwrite = "", false
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(job) // only a NaN fails, which Open refuses
	return hex.EncodeToString(hash.Sum(nil))
}

// makers is for a job whose encoders are open.
func (p *Pipeline) makers() []string {
	release, libraries := av.Versions()
	makers := []string{fmt.Sprintf("gofilter %s with FFmpeg %s %v", ownVersion(), release, libraries)}
	for _, t := range p.tracks {
		maker := t.coder().Name
		if t.encoder != nil {
			maker = t.encoder.Identity()
		}
		makers = append(makers, fmt.Sprintf("%s for %s", p.secrets.Hide(maker), t.output.writer.Format.Name()))
	}
	return makers
}

func ownVersion() string {
	build, found := debug.ReadBuildInfo()
	if !found {
		return ""
	}
	for _, module := range slices.Concat(build.Deps, []*debug.Module{&build.Main}) {
		if reflect.TypeFor[Job]().PkgPath() == module.Path+"/pipeline" {
			return module.Version
		}
	}
	return ""
}

func (p *Pipeline) checkMakers(plan *chunk.Plan) error {
	for i, own := range p.makers() {
		if planned := plan.Makers[min(i, len(plan.Makers)-1)]; own != planned {
			return fmt.Errorf("%w: it has %s, and this machine %s", ErrOtherEncoder, planned, own)
		}
	}
	return nil
}

// identify returns the ID of a plan that is otherwise complete.
func identify(ctx context.Context, job Job, graphs []*filterGraph, plan chunk.Plan) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(plan); err != nil {
		return "", err
	}
	p := newPart(ctx, job)
	defer p.Close()
	err := p.prepare(ctx, func() error {
		for index, in := range job.Inputs {
			config := in.newDemuxer(p.env).Config
			config.Confinement, config.Index = job.Confinement, index
			if err := demux.Digest(p.life, config, p.files.gate, hash); err != nil {
				return fmt.Errorf("cannot read input %d: %w", index, err)
			}
		}
		return nil
	})
	for _, g := range graphs {
		for _, path := range g.description.Files() {
			if p.files.gate.Protect(path); err == nil {
				err = hashFile(hash, path)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// hashFile passes over a value that turns out to name no file.
func hashFile(hash io.Writer, path string) error {
	if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(hash, file)
	return err
}

// namesFileInLavfi reports whether the graph of such an input may read one, whose changes nothing would notice.
func namesFileInLavfi(text string) bool { return strings.Contains(text, "movie") }
