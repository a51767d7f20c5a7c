package resume

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// journal is the gate.Journal of a folder. A join that is killed leaves the segments that it has written, and must be
// able to replace those, and nothing else, with no -y.
type journal struct {
	path string
	// lines has one for each file.
	lines map[string]bool
}

func (f *folder) openJournal() (*journal, error) {
	j := &journal{filepath.Join(f.path, journalName), map[string]bool{}}
	text, err := os.ReadFile(j.path)
	for line := range strings.Lines(string(text)) {
		j.lines[line] = true
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return j, err
}

// lineFor has the file's birth too, since a new file soon gets the inode of one that is deleted.
func lineFor(place string) (string, error) {
	var status unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, place, 0, unix.STATX_INO|unix.STATX_BTIME, &status)
	return fmt.Sprintf("%d %d.%09d %q\n", status.Ino, status.Btime.Sec, status.Btime.Nsec, place), err
}

func (j *journal) Note(place string) error {
	line, err := lineFor(place)
	if err != nil || j.lines[line] {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|unix.O_NOFOLLOW, 0o666)
	if err != nil {
		return err
	}
	j.lines[line] = true
	_, err = file.WriteString(line)
	return cmp.Or(err, file.Close())
}

func (j *journal) Has(place string) bool {
	line, err := lineFor(place)
	return err == nil && j.lines[line]
}
