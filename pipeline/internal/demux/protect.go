package demux

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/syntax"
)

// protect tells the gate of the files that the input may come to read. The gate learns of each as it is opened,
// but that can be too late for a live job, which replaces files as it goes, and never comes for one that stops early.
func (in *Demuxer) protect(g *gate.Gate) {
	if in.location.Info != nil {
		g.ProtectFile(in.location.Info)
		g.Protect(in.location.Path)
	}
	if file, is := in.Reader.(*os.File); is {
		if info, err := file.Stat(); err == nil {
			g.ProtectFile(info)
		}
	}
	switch path := in.location.Path; {
	case in.Reader != nil:
	case in.isSequence() && path != "":
		for _, name := range sequenceFiles(path) {
			g.Protect(name)
		}
	case !in.isRegularFile():
	case in.pipe != nil:
		protectListed(g, gate.DescriptorPath(int(in.pipe.Fd())), filepath.Dir(path), in.demuxer.Format.Name(), maxListDepth)
	default:
		protectListed(g, path, filepath.Dir(path), in.demuxer.Format.Name(), maxListDepth)
	}
}

// maxListDepth bounds lists that name lists.
const maxListDepth = 3

// protectListed reads a list in that format, whose names are relative to a folder.
func protectListed(g *gate.Gate, list, folder, format string, depth int) {
	nameIn := map[string]func(line string) (string, bool){"concat": nameInConcat, "hls": nameInPlaylist}[format]
	if nameIn == nil || depth == 0 {
		return
	}
	text, _ := os.ReadFile(list) // a fault is libav's to report
	for line := range strings.Lines(string(text)) {
		if name, found := nameIn(strings.TrimSpace(line)); found {
			if name = strings.TrimPrefix(name, "file:"); !filepath.IsAbs(name) {
				name = filepath.Join(folder, name)
			}
			g.Protect(name)
			protectListed(g, name, filepath.Dir(name), listFormat(name), depth-1)
		}
	}
}

// listFormat knows a list as libav does, by its first line.
func listFormat(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, len("#EXTM3U"))
	_, _ = io.ReadFull(file, start)
	return map[string]string{"#EXTM3U": "hls", "ffconca": "concat"}[string(start)]
}

// bufferList reads a concat list from a pipe into a file in memory, so that its names can be protected too.
func (in *Demuxer) bufferList(ctx context.Context, config *av.DemuxerConfig) error {
	if in.Format != "concat" || in.pipe == nil || !isStreamed(in.location.Info) {
		return nil
	}
	descriptor, err := unix.MemfdCreate("list", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	pipe := in.pipe
	defer pipe.Close()
	in.pipe = os.NewFile(uintptr(descriptor), in.URL)
	config.Pipe = in.pipe
	watched, block := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}, make([]byte, 1<<16)
	var size int64
	for !errors.Is(err, io.EOF) {
		const interval = 50 // milliseconds
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if size > in.Limits.BufferedBytes {
			return &graph.LimitError{Limit: graph.LimitBufferedBytes, Max: in.Limits.BufferedBytes}
		}
		if ready, _ := unix.Poll(watched, interval); ready > 0 {
			var count int
			if count, err = pipe.Read(block); count > 0 {
				_, err = in.pipe.WriteAt(block[:count], size)
				size += int64(count)
			}
		}
	}
	in.location.Info, err = in.pipe.Stat()
	return err
}

var pictureNumber = regexp.MustCompile(`%(\d*)d`)

// sequenceFiles returns those that fit a numbered name, or else a pattern of the shell.
func sequenceFiles(pattern string) (names []string) {
	if !av.IsSequence(pattern) {
		names, _ = filepath.Glob(pattern) // libav has accepted it
		return names
	}
	folder, name := filepath.Split(pattern)
	numbered, err := regexp.Compile("^" + pictureNumber.ReplaceAllStringFunc(regexp.QuoteMeta(name), func(number string) string {
		digits, _ := strconv.Atoi(strings.Trim(number, "%d"))
		return `(\d{` + strconv.Itoa(max(digits, 1)) + `}|[1-9]\d{` + strconv.Itoa(max(digits, 1)) + `,})`
	}) + "$")
	entries, _ := os.ReadDir(folder + ".")
	for _, entry := range entries {
		if err == nil && numbered.MatchString(entry.Name()) {
			names = append(names, folder+entry.Name())
		}
	}
	return names
}

func nameInConcat(line string) (string, bool) {
	written, found := strings.CutPrefix(line, "file ")
	return syntax.Unquote(written), found
}

func nameInPlaylist(line string) (string, bool) {
	if _, quoted, found := strings.Cut(line, `URI="`); found {
		name, _, closed := strings.Cut(quoted, `"`)
		return name, closed
	}
	return line, line != "" && line[0] != '#'
}
