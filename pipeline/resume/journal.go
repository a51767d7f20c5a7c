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
	// lines has one for each file. wasBegun says that an earlier run has come to its join.
	lines    map[string]bool
	wasBegun bool
}

func (f *folder) openJournal() (*journal, error) {
	text, err := os.ReadFile(filepath.Join(f.path, journalName))
	j := &journal{filepath.Join(f.path, journalName), map[string]bool{}, err == nil}
	for line := range strings.Lines(string(text)) {
		j.lines[line] = true
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return j, err
}

// begin comes before a join.
func (j *journal) begin() error { return j.append("") }

func (j *journal) append(line string) error {
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|unix.O_NOFOLLOW, 0o666)
	if err != nil {
		return err
	}
	j.lines[line] = true
	_, err = file.WriteString(line)
	return cmp.Or(err, file.Close())
}

// describe tells a file by what a rename leaves alone. That includes its birth, since a new file soon gets the inode of one
// that is deleted.
func describe(place string) (line string, isEmpty bool, err error) {
	var status unix.Statx_t
	err = unix.Statx(unix.AT_FDCWD, place, 0, unix.STATX_INO|unix.STATX_BTIME|unix.STATX_SIZE, &status)
	if status.Mask&unix.STATX_BTIME == 0 { // then its name has to do
		return fmt.Sprintf("%d %q\n", status.Ino, place), status.Size == 0, err
	}
	return fmt.Sprintf("%d %d.%09d\n", status.Ino, status.Btime.Sec, status.Btime.Nsec), status.Size == 0, err
}

func (j *journal) Note(place string) error {
	line, _, err := describe(place)
	if err != nil || j.lines[line] {
		return err
	}
	return j.append(line)
}

// Has is also true of an empty file, which a crash may have left before it could be noted.
func (j *journal) Has(place string) bool {
	line, isEmpty, err := describe(place)
	return err == nil && (j.lines[line] || isEmpty && j.wasBegun)
}
