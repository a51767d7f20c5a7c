package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// medium is what a disc or a tape needs: in general, with PAL's 625 lines, and with the 525 of NTSC and film.
type medium struct{ always, with625, with525 string }

var media = map[string]medium{
	"vcd": {"f=vcd muxrate=1411200 muxpreload=0.44 packetsize=2324 c:v=mpeg1video b:v=1150k maxrate:v=1150k minrate:v=1150k " +
		"bufsize:v=327680 c:a=mp2 b:a=224k ar=44100 ac=2", "s=352x288 g=15", "s=352x240 g=18"},
	"svcd": {"f=svcd packetsize=2324 c:v=mpeg2video pix_fmt=yuv420p b:v=2040k maxrate:v=2516k minrate:v=0 bufsize:v=1835008 " +
		"scan_offset=1 c:a=mp2 b:a=224k ar=44100", "s=480x576 g=15", "s=480x480 g=18"},
	"dvd": {"f=dvd muxrate=10080k packetsize=2048 c:v=mpeg2video pix_fmt=yuv420p b:v=6000k maxrate:v=9000k minrate:v=0 " +
		"bufsize:v=1835008 c:a=ac3 b:a=448k ar=48000", "s=720x576 g=15", "s=720x480 g=18"},
	"dv":   {"f=dv ar=48000 ac=2", "s=720x576 pix_fmt=yuv420p", "s=720x480 pix_fmt=yuv411p"},
	"dv50": {"f=dv ar=48000 ac=2 pix_fmt=yuv422p", "s=720x576", "s=720x480"},
}

var norms = map[string]string{"pal": "25", "ntsc": "30000/1001", "film": "24000/1001"}

func targetNames() (names []string) {
	for _, norm := range slices.Sorted(maps.Keys(norms)) {
		for _, name := range slices.Sorted(maps.Keys(media)) {
			names = append(names, norm+"-"+name)
		}
	}
	return names
}

func checkTarget(name string) error {
	if !slices.Contains(targetNames(), name) {
		return errors.New("it must be pal-, ntsc- or film-, and then vcd, svcd, dvd, dv or dv50")
	}
	return nil
}

// targetArguments returns those that the last -target among some stands for.
func targetArguments(given []argument) (arguments []argument) {
	for _, a := range given {
		if a.name != "target" || checkTarget(a.value) != nil {
			continue
		}
		norm, name, _ := strings.Cut(a.value, "-")
		lines := map[bool]string{true: media[name].with625, false: media[name].with525}[norm == "pal"]
		arguments = nil
		for setting := range strings.FieldsSeq(media[name].always + " " + lines + " r=" + norms[norm]) {
			key, value, _ := strings.Cut(setting, "=")
			name, specifier, _ := strings.Cut(key, ":")
			arguments = append(arguments, argument{name: name, specifier: specifier, value: value})
		}
	}
	return arguments
}
