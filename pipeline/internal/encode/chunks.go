package encode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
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
	// Lead is how many frames it should get before a chunk's first, and Overruns says that it should get some after the last.
	// Their packets are thrown away. An encoder spends fewer bits on its very first keyframe and on frames that nothing refers to,
	// and takes seconds to find a bit rate.
	Lead     int64
	Overruns bool
}

// keysOnRequest has the encoders, besides those with closesGOP, that make a keyframe where they are told to.
var keysOnRequest = regexp.MustCompile(`^(mjpeg|mpeg[124](video)?|libvpx.*|libaom-av1|.*_nvenc)$`)

// Rhythm is for an open encoder.
func (e *Encoder) Rhythm() Rhythm {
	const usualGOP, usualLead, rateLead = 250, 8, 2 * time.Second
	r := Rhythm{IsForced: e.KeyframeInterval > 0 || e.Forced.Expression != ""}
	if e.closesGOP || keysOnRequest.MatchString(e.name) && !e.context.Reorders() {
		r.Lead, r.Overruns = usualLead, true
		if _, hasRate := setting(e.Options, "bitrate", "vbv-maxrate"); hasRate || e.context.HoldsRate() {
			r.Lead = max(r.Lead, timeline.ToTicks(rateLead, timeline.Period(e.rate)))
		}
	}
	// With open GOPs, x265 makes no keyframe but its first that can follow another stream.
	if open, _ := setting(e.Options, "open-gop"); e.name == "libx265" && open != "0" && e.KeyframeInterval == 0 {
		r.Lead = 0
	}
	switch r.GOP, r.IsPinned = e.gopLength(); {
	case e.codec.ID().IsIntraOnly() || e.traits().isRaw:
		return Rhythm{GOP: 1, Lead: r.Lead}
	case r.IsPinned:
	case e.context.GOP() > 0:
		r.GOP = int64(e.context.GOP())
	default:
		r.GOP = usualGOP
	}
	r.IsPinned = r.IsPinned && r.GOP > 0 || r.IsForced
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
