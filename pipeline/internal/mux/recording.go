package mux

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// syncInterval bounds what a power cut takes from a recording, beyond what a crash would.
const syncInterval = 2 * time.Second

// recording is the file of a live container, once it has taken its place. Its methods do nothing to nil.
type recording struct {
	file *os.File
	// size is what it had at the last flush.
	size int64

	// The disk may take seconds to answer, so syncs have a goroutine of their own.
	dirty  stage.Signal
	closed chan struct{}
	syncer sync.WaitGroup
	mu     sync.Mutex
	failed error
}

// noteFlushed lets a recording replace the earlier file, now that it plays.
func (c *container) noteFlushed() error {
	if err := c.access.Err(); err != nil {
		return err
	}
	if c.recording == nil {
		if c.target.Info != nil && !c.group.mayReplace(c.firstFlush()) {
			c.scheduleFlush()
			return nil
		}
		if err := c.group.Gate.Commit(c.access); err != nil {
			return err
		}
		file, err := os.OpenFile(c.target.Path, os.O_WRONLY, 0)
		if err != nil {
			return endpoint.WithoutPath(err)
		}
		c.recording = &recording{file: file, dirty: make(stage.Signal, 1), closed: make(chan struct{})}
		c.recording.syncer.Go(c.recording.keepSynced)
	}
	return c.recording.flushed()
}

func (r *recording) flushed() (err error) {
	r.dirty.Raise()
	if r.size, err = r.file.Seek(0, io.SeekEnd); err != nil {
		return endpoint.WithoutPath(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *recording) keepSynced() {
	for {
		select {
		case <-r.closed:
			return
		case <-r.dirty:
		}
		select {
		case <-r.closed:
			return
		case <-time.After(syncInterval):
			_ = r.sync() // the next flush reports it
		}
	}
}

// sync also returns an earlier failure, which the system reports only once.
func (r *recording) sync() error {
	if r == nil {
		return nil
	}
	err := gate.Sync(r.file)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = cmp.Or(r.failed, endpoint.WithoutPath(err))
	return r.failed
}

// cutBack removes from a recording that has failed the piece that was written only in part.
func (c *container) cutBack() {
	if r := c.recording; r != nil {
		c.muxer.Abandon()
		_ = r.file.Truncate(r.size) // players cope with the rest, too
	}
}

func (r *recording) close() {
	if r != nil {
		close(r.closed)
		r.syncer.Wait()
		_ = r.file.Close() // nothing was written through it
	}
}

// lostToAKill has the formats whose files are whole only with their trailers, each with a kind of file that
// survives. libav has no flag for this, so TestEveryFormatSurvivesAKillOrIsRefused tries all of its muxers.
var lostToAKill = map[string]string{
	"tta": ".flac", "argo_asf": ".wav", "argo_cvg": ".wav",
	"avif": ".mkv", "webp": ".mkv", "ico": ".mkv", "filmstrip": ".mkv", "film_cpk": ".mkv", "pdv": ".mkv",
	"wtv": ".ts", "mxf_opatom": ".mov",
	// MPEG-PS holds back whatever its model of the player's buffers has no room for, which can be nearly all.
	"mpeg": ".ts", "vob": ".ts", "dvd": ".ts", "svcd": ".ts", "vcd": ".ts",
}

// digests are the formats that write one sum of all that they were given. There is nothing in them to save.
var digests = []string{"chromaprint", "crc", "hash", "md5", "streamhash"}

// fileFormat returns the name of the format in which a URL would be written, or "" if it is not a regular file.
func fileFormat(format, url string) string {
	found, ok := av.FindOutputFormat(format, url)
	place := endpoint.Locate(url)
	if !ok || url == "" || url == "-" || place.Path == "" || place.Info != nil && !place.Info.Mode().IsRegular() {
		return ""
	}
	return found.Name()
}

// saferThan returns a kind of file to use in place of a format that a kill would leave unplayable, or else "".
func saferThan(format string, soundCodecs ...string) string {
	varies := func(codec string) bool {
		return codec != "" && !strings.HasPrefix(codec, "pcm_") && !strings.HasPrefix(codec, "adpcm_")
	}
	if format == "caf" && slices.ContainsFunc(soundCodecs, varies) {
		return ".mka" // the sizes of the packets are in the trailer
	}
	return lostToAKill[format]
}

func refuseAsRecording(format, safer string) error {
	return stage.Invalid("the format %s is whole only once it is finished, so a crash would lose the recording; "+
		"record to a %s file, and convert that", format, safer)
}

// checkSurvivesKill refuses a Live container that would not, as far as its streams are known.
func (c *container) checkSurvivesKill() error {
	var codecs []string
	for _, s := range c.streams {
		codecs = append(codecs, s.Codec().String())
	}
	if safer := saferThan(c.format.Name(), codecs...); safer != "" && c.isRecording() {
		return refuseAsRecording(c.format.Name(), safer)
	}
	return nil
}

// writesLive reports whether an output is written as it is made. A format that would not survive a kill is
// refused for real-time input. A pipe may be sending a file, so that is written like the output of one.
func (g *Group) writesLive(out Config) (bool, error) {
	if !g.Live || out.isForApplication() {
		return g.Live, nil
	}
	format := fileFormat(out.Format, out.URL)
	switch safer := saferThan(format, out.SoundCodecs...); {
	case safer == "":
		return !slices.Contains(digests, format), nil
	case out.Snapshot:
		return false, nil
	case g.RealTime:
		return false, endpoint.WriteFailure(out.URL, refuseAsRecording(format, safer))
	default:
		g.Warnf("a crash would lose all of %s, because the format %s is whole only once it is finished; "+
			"if the input cannot be sent again, write a %s file", endpoint.OutputName(out.URL), format, safer)
		return false, nil
	}
}
