package pipeline

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/syntax"
)

// protect tells the gate of the files that the input may come to read. The gate learns of each as it is opened,
// but that can be too late for a live job, which replaces files as it goes, and never comes for one that stops early.
func (in *input) protect(g *gate.Gate) {
	if in.location.info != nil {
		g.ProtectFile(in.location.info)
	}
	var names []string
	switch path := in.location.path; {
	case path == "" || in.pipe != nil:
	case in.isSequence():
		names = sequenceFiles(path)
	case in.demuxer.Format.Name() == "concat":
		names = listedFiles(path)
	case in.demuxer.Format.Name() == "hls":
		for _, name := range playlistFiles(path) {
			names = append(names, name)
			if strings.HasPrefix(filepath.Ext(name), ".m3u") {
				names = append(names, playlistFiles(name)...)
			}
		}
	}
	for _, name := range names {
		g.Protect(name)
	}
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

// listedFiles reads a list of the format concat.
func listedFiles(path string) []string {
	return filesIn(path, func(line string) (string, bool) {
		written, found := strings.CutPrefix(line, "file ")
		return syntax.Unquote(written), found
	})
}

func playlistFiles(path string) []string {
	return filesIn(path, func(line string) (string, bool) {
		if _, quoted, found := strings.Cut(line, `URI="`); found {
			name, _, closed := strings.Cut(quoted, `"`)
			return name, closed
		}
		return line, line != "" && line[0] != '#'
	})
}

// filesIn reads a list whose names are relative to its own folder.
func filesIn(path string, nameIn func(line string) (string, bool)) (names []string) {
	list, _ := os.ReadFile(path) // a fault is libav's to report
	for line := range strings.Lines(string(list)) {
		if name, found := nameIn(strings.TrimSpace(line)); found {
			if name = strings.TrimPrefix(name, "file:"); !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			names = append(names, name)
		}
	}
	return names
}
