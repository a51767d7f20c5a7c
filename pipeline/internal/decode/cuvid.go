package decode

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// CuvidOptions are those of FFmpeg's decoders such as h264_cuvid. Filters do their work here, on any device.
var CuvidOptions = []string{"crop", "resize", "deint", "drop_second_field", "surfaces", "gpu"}

const (
	cuvidSuffix     = "_cuvid"
	quickSyncSuffix = "_qsv"
)

func isCuvid(decoder string) bool { return strings.HasSuffix(decoder, cuvidSuffix) }

// codecOfHardware returns any other name as it is.
func codecOfHardware(decoder string) string {
	codec := strings.TrimSuffix(strings.TrimSuffix(decoder, cuvidSuffix), quickSyncSuffix)
	if codec == decoder {
		return decoder
	}
	return cmp.Or(map[string]string{"mpeg1": "mpeg1video", "mpeg2": "mpeg2video"}[codec], codec)
}

// cuvid is what such a decoder has been asked to do to its pictures.
type cuvid struct {
	margins                        av.Margins
	size                           av.Size
	deinterlaces, dropsSecondField bool
}

func (c Config) parseCuvid() (asked cuvid, err error) {
	if !isCuvid(c.Requested) {
		return asked, nil
	}
	refuse := func(name, form string) error {
		return stage.Invalid("%s %s: it must be %s", c.Option(name), c.Options[name], form)
	}
	if text, m := c.Options["crop"], &asked.margins; text != "" {
		_, err := fmt.Sscanf(text+"\n", "%dx%dx%dx%d\n", &m.Top, &m.Bottom, &m.Left, &m.Right)
		if err != nil || min(m.Top, m.Bottom, m.Left, m.Right) < 0 || m.Top >= c.Stream.Height-m.Bottom || m.Left >= c.Stream.Width-m.Right {
			return asked, refuse("crop", fmt.Sprintf("TOPxBOTTOMxLEFTxRIGHT, and leave something of %dx%d", c.Stream.Width, c.Stream.Height))
		}
	}
	if text := c.Options["resize"]; text != "" {
		var ok bool
		if asked.size.Width, asked.size.Height, ok = av.ParseSize(text); !ok {
			return asked, refuse("resize", "a size, such as 1280x720")
		}
	}
	mode := cmp.Or(c.Options["deint"], "weave")
	if asked.deinterlaces = slices.Contains([]string{"bob", "1", "adaptive", "2"}, mode); !asked.deinterlaces && mode != "weave" && mode != "0" {
		return asked, refuse("deint", "weave, bob or adaptive")
	}
	if asked.dropsSecondField, err = strconv.ParseBool(cmp.Or(c.Options["drop_second_field"], "0")); err != nil {
		return asked, refuse("drop_second_field", "0 or 1")
	}
	return asked, nil
}

func (c cuvid) filters(stream *av.Stream, input graph.Input) (filters []graph.Filter) {
	if c.deinterlaces && input.Interlaced {
		mode := map[bool]string{false: "send_field", true: "send_frame"}[c.dropsSecondField]
		filters = append(filters, graph.Use("bwdif", graph.Set("mode", mode)))
	}
	filters = append(filters, cropFilters(stream, c.margins, input.Orientation)...)
	if width, height := c.size.Width, c.size.Height; width != 0 {
		if input.Orientation.Degrees%180 == 90 {
			width, height = height, width
		}
		filters = append(filters, graph.Use("scale", graph.Set("w", width), graph.Set("h", height)))
	}
	return filters
}
