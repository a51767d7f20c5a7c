package demux

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
)

// gridItem matches the entry of a HEIF file's list of items that describes a grid of tiles.
var gridItem = regexp.MustCompile(`infe(\x02\x00\x00[\x00\x01](?s:.{1,2})|\x03\x00\x00[\x00\x01](?s:.{1,4}))\x00\x00grid`)

// checkSupported refuses the valid pictures that the installed libav would take for damaged ones.
func (in *Demuxer) checkSupported() error {
	const animationFlag = 2
	head := in.head()
	at := func(start int) string { return string(head[min(start, len(head)):min(start+4, len(head))]) }
	refuse := func(what, version string) error {
		return fmt.Errorf("%s is not supported by the installed FFmpeg; it needs FFmpeg %s or later", what, version)
	}
	switch brand := at(8); {
	case at(0) == "RIFF" && brand == "WEBP" && at(12) == "VP8X" && at(20) != "" && head[20]&animationFlag != 0:
		if _, found := av.FindInputFormat("webp_anim"); !found {
			return refuse("animated WebP", "9.0")
		}
	case av.ReadsHEIF || at(4) != "ftyp" || bytes.Contains(head, []byte("mvhd")): // a sequence is read as any MP4
	case brand == "avif" && gridItem.Match(head):
		return refuse("tiled AVIF", "7.0")
	case slices.Contains([]string{"heic", "heix", "heim", "heis", "mif1"}, brand):
		return refuse("HEIF (HEIC)", "7.0")
	}
	return nil
}

// head returns the first bytes of a regular file. Opening it for libav reports any failure.
func (in *Demuxer) head() []byte {
	if !in.isRegularFile() {
		return nil
	}
	head := make([]byte, 16<<10)
	if in.reader != nil {
		count, _ := io.ReadFull(io.NewSectionReader(in.reader.Whole, 0, int64(len(head))), head)
		return head[:count]
	}
	file := in.pipe
	if file == nil {
		var err error
		if file, err = os.Open(in.location.Path); err != nil {
			return nil
		}
		defer func() { _ = file.Close() }()
	}
	count, _ := file.ReadAt(head, 0)
	return head[:count]
}
