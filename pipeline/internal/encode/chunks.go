package encode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
)

// This file is for video that is encoded in chunks, each by an encoder of its own.

// joinable has the codecs, besides those that code each picture alone, in which one stream can follow another under the same header.
var joinable = []string{"h264", "hevc", "av1", "vp8", "vp9", "mpeg1video", "mpeg2video", "mpeg4", "ffv1", "png", "rawvideo"}

// namesFrames matches the options that count frames from the start, or keep a log of all.
var namesFrames = regexp.MustCompile(`(^|[:=+])(zones|qpfile|rc_override|stats|pass[12]?|csv|dump.yuv|recon|analysis.(save|load))\b`)

// CheckJoinable says why the stream must come from one encoder.
func (e *Encoder) CheckJoinable() error {
	id := e.codec.ID()
	switch isAnimation := slices.Contains([]string{"gif", "apng", "libwebp_anim"}, e.name); {
	case e.Pass.Number != 0:
		return fmt.Errorf("%s makes one of several passes over the whole stream", e.name)
	case e.name == "wrapped_avframe":
		return fmt.Errorf("the format %s takes pictures that are not encoded", e.Format.Name())
	case isAnimation || !id.IsIntraOnly() && !slices.Contains(joinable, id.String()):
		return fmt.Errorf("streams from %s are not known to join", e.name)
	}
	for _, name := range e.Options.Names() {
		if namesFrames.MatchString(name + "=" + e.Options[name]) {
			return fmt.Errorf("the option %s of %s concerns the whole stream", name, e.name)
		}
	}
	return nil
}

// Rhythm says where an encoder puts keyframes by itself, and how a chunk can hide its ends.
type Rhythm struct {
	// GOP is the most frames from one keyframe to the next. IsPinned says that the user has chosen where they are, and IsForced
	// that those are the ones that Foresee reports.
	GOP                int64
	IsPinned, IsForced bool
	// Overruns says that it can be given frames from beyond the chunk's end. It would otherwise spend fewer bits on the last
	// ones, which nothing refers to. Lead is how long it needs to find its bit rate before the chunk begins.
	Overruns bool
	Lead     time.Duration
}

// Rhythm is for an open encoder.
func (e *Encoder) Rhythm() Rhythm {
	const usualGOP, rateLead = 250, 2 * time.Second
	r := Rhythm{IsForced: e.KeyframeInterval > 0 || e.Forced.Expression != "", Overruns: e.closesGOP}
	switch r.GOP, r.IsPinned = e.gopLength(); {
	case e.codec.ID().IsIntraOnly() || e.traits().isRaw:
		return Rhythm{GOP: 1}
	case r.IsPinned:
	case e.context.GOP() > 0:
		r.GOP = int64(e.context.GOP())
	default:
		r.GOP = usualGOP
	}
	_, hasRate := setting(e.Options, "b", "bitrate", "maxrate", "vbv-maxrate")
	if r.IsPinned = r.IsPinned && r.GOP > 0 || r.IsForced; e.closesGOP && (hasRate || e.BitRate > 0) {
		r.Lead = rateLead
	}
	return r
}

// Foresee is lent each picture in turn, in place of encoding it. It reports whether the user's settings force a keyframe there.
func (e *Encoder) Foresee(f *frame.Frame) bool {
	if !e.begun {
		e.begun, e.hinter = true, e.newHinter()
	}
	now, _ := f.Time()
	isOnGrid := e.hinter.grid != nil && e.hinter.grid.startsCell(now)
	return e.forcer.forces(f, e.rate) || isOnGrid
}

// Follow has keyframes forced at the timestamps that Foresee has found, since the settings may count from the stream's start.
func (e *Encoder) Follow(keyframes []int64) { e.planned = append([]int64{}, keyframes...) }

func (e *Encoder) isForced(f *frame.Frame) bool {
	if e.planned == nil {
		return e.forcer.forces(f, e.rate)
	}
	_, isPlanned := slices.BinarySearch(e.planned, f.PTS())
	return isPlanned
}

// Identity tells the open encoder from any other whose chunks must not be mixed with its own.
func (e *Encoder) Identity() string {
	options, _ := e.options() // it has opened with them
	identity := []string{e.name}
	for _, name := range options.Names() {
		if name != "threads" && name != "gpu" {
			identity = append(identity, name+"="+options[name])
		}
	}
	return strings.Join(identity, " ")
}
