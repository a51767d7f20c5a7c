package listing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// deviceSide is the inputs or the outputs among devices.
type deviceSide struct {
	noun    string
	formats func() []av.FormatInfo
}

var sources, sinks = deviceSide{"sources", av.ListDemuxers}, deviceSide{"sinks", av.ListMuxers}

// print takes "", or a device with any options, as in "pulse,server=host".
func (s deviceSide) print(w io.Writer, value string) error {
	name, settings, _ := strings.Cut(value, ",")
	options := av.Options{}
	for setting := range strings.FieldsFuncSeq(settings, func(r rune) bool { return r == ':' || r == ',' }) {
		key, text, found := strings.Cut(setting, "=")
		if !found {
			return fmt.Errorf("%q is not an option such as name=value", setting)
		}
		options[key] = text
	}
	formats := slices.DeleteFunc(s.formats(), func(f av.FormatInfo) bool { return !f.IsDevice || name != "" && !isNamed(f, name) })
	if name != "" && len(formats) == 0 {
		return fmt.Errorf("there is no device %q that has %s; -devices lists them", name, s.noun)
	}
	var p page
	for _, format := range formats {
		s.write(&p, format, options)
	}
	return p.sendTo(w)
}

func (s deviceSide) write(p *page, format av.FormatInfo, options av.Options) {
	p.line("Auto-detected %s for %s:", s.noun, format.Name)
	devices, err := format.FindDevices(options)
	if err != nil {
		p.line("Cannot list %s: %v", s.noun, err)
	}
	for _, device := range devices {
		var kinds []string
		for _, kind := range device.Kinds {
			kinds = append(kinds, kind.String())
		}
		p.line("%s %s [%s] (%s)", pick(device.IsDefault, "*", " "), device.Name, device.Summary, cmp.Or(strings.Join(kinds, ", "), "none"))
	}
}
