package step

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/gofilter/gofilter/pipeline"
)

const scratchPrefix = "gofilter-step-"

// Scratch is the folder of one step. It is locked while it is in use, which tells it from that of a killed worker.
type Scratch struct {
	path string
	lock *os.File
}

// NewScratch makes one inside a folder. The caller closes it.
func NewScratch(folder string) (*Scratch, error) {
	made, err := os.MkdirTemp(folder, scratchPrefix)
	if err != nil {
		return nil, err
	}
	return claim(made)
}

func claim(folder string) (*Scratch, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Scratch{folder, lock}, nil
}

// Close removes the folder.
func (s *Scratch) Close() error { return errors.Join(os.RemoveAll(s.path), s.lock.Close()) }

// Sweep removes what killed workers have left in a folder.
func Sweep(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if left, err := claim(filepath.Join(folder, entry.Name())); err == nil {
			_ = left.Close() // it may be another user's
		}
	}
	return err
}

// Piece returns the path of the piece that a step has made.
func (s *Scratch) Piece() string { return filepath.Join(s.path, pieceFile) }

// Output returns the path of a file that the join has made.
func (s *Scratch) Output(key string) string { return filepath.Join(s.path, outputs, key) }

// Outputs returns the keys of all that the join has made.
func (s *Scratch) Outputs() (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(s.Output(".")), ".", func(key string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			keys = append(keys, key)
		}
		return err
	})
	return keys, err
}

// prepare makes the folders that the outputs name, since a store needs none to be made.
func (s *Scratch) prepare(job pipeline.Job) error {
	folders := []string{"."}
	for _, out := range job.Outputs {
		for _, name := range append(Destinations(out), out.Options["hls_segment_filename"], out.Options["segment_list"]) {
			if filepath.IsLocal(name) {
				folders = append(folders, path.Dir(name))
			}
		}
	}
	for _, folder := range folders {
		if err := os.MkdirAll(s.Output(folder), 0o777); err != nil {
			return err
		}
	}
	return nil
}

var branchOptions = regexp.MustCompile(`^\s*(\[[^\]]*\])?`)

// Destinations returns the keys that an output names. Some are patterns, and its muxer may write more.
func Destinations(out pipeline.Output) (keys []string) {
	switch out.Format {
	case "null":
	case "tee":
		for branch := range strings.SplitSeq(out.URL, "|") {
			keys = append(keys, path.Clean(branchOptions.ReplaceAllString(branch, "")))
		}
	default:
		keys = append(keys, path.Clean(out.URL))
	}
	return keys
}
