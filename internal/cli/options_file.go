package cli

import (
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	codecAliases = "codec vcodec:v acodec:a scodec:s dcodec:d"
	tagAliases   = "vtag:v atag:a stag:s"
	bsfAliases   = "vbsf:v absf:a"
)

var fieldOrders = map[string]frame.FieldOrder{"-1": frame.Progressive, "0": frame.BottomFieldFirst, "1": frame.TopFieldFirst}

// fileOptions is what the options of an input and of an output share.
type fileOptions struct {
	*command
	// libav has the options of the file's codecs, format and protocol.
	libav pipeline.Options
	// specifier is that of the argument in hand.
	specifier string
	span      struct{ start, length, end time.Duration }
}

// parse gives the arguments that the table lacks to other, and calls done after each of the rest.
func (f *fileOptions) parse(table optionTable, arguments []argument, other func(argument) error, done func()) error {
	flags := table.flagSet("file")
	for _, a := range arguments {
		a, err := f.load(a)
		switch f.specifier = a.specifier; {
		case err != nil:
		case table.has(a.name):
			if o, _, _ := table.resolve(a.name); a.specifier != "" && !o.perStream {
				f.specifier = ""
				f.warnf("-%s is not for single streams, so the :%s of %v changes nothing", a.name, a.specifier, a)
			}
			err = apply(flags, a)
			done()
		case a.name != vsync:
			err = other(a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// forwards gives the value to libav's option of that name for the whole file, once convert has put it in libav's terms.
func (f *fileOptions) forwards(name string, convert func(string) (string, error)) value {
	return calls(func(text string) (err error) {
		f.libav[name], err = convert(text)
		return err
	})
}

// forwardsEach gives the value to libav's option of that name, for the streams that the argument selects.
func (f *fileOptions) forwardsEach(name string, choices ...string) value {
	return calls(func(text string) error {
		addLibavOption(f.libav, argument{name: name, specifier: f.specifier, value: text})
		return nil
	}, choices...)
}

// resolveSpan turns -ss, -t and -to into a start and a duration.
func (f *fileOptions) resolveSpan(url string) (start, duration time.Duration, err error) {
	s := f.span
	switch {
	case s.end != 0 && s.length != 0:
		f.warnf("-t overrules -to for %s", url)
	case s.end != 0 && s.end <= s.start:
		return 0, 0, usage("-to (%v) must come after -ss (%v); for a length, use -t", s.end.Truncate(time.Microsecond), s.start)
	case s.end != 0:
		s.length = s.end - s.start
	}
	return s.start, s.length, nil
}

// load replaces an argument such as -/vf FILE by one that has the file's text.
func (c *command) load(a argument) (argument, error) {
	name, isInFile := strings.CutPrefix(a.name, fromFile)
	if !isInFile {
		return a, nil
	}
	loaded := argument{name: name, specifier: a.specifier, written: a.written}
	if err := c.script(text(&loaded.value)).set(a.value); err != nil {
		return a, usage("%v %s: %w", a, a.value, err)
	}
	if !strings.HasPrefix(name, "filter") { // where a line's end is no part of the value
		loaded.value = strings.TrimSuffix(loaded.value, "\n")
	}
	return loaded, nil
}

// script takes the name of a file, and gives its text to another value.
func (c *command) script(of value) value {
	return calls(func(path string) error {
		c.read = append(c.read, path)
		text, err := readScript(path, c.job.Limits)
		if err != nil {
			return err
		}
		return of.set(text)
	})
}
