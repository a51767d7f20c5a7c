package listing

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// A release of FFmpeg is known by the version of its libavcodec, which builds between releases have too.
type release av.LibraryVersion

// The releases in which a layout has changed.
var ffmpeg61, ffmpeg7, ffmpeg8, ffmpeg9 = release{60, 31}, release{61}, release{62}, release{63}

func (r release) isReached() bool {
	return slices.ContainsFunc(av.DescribeBuild().Libraries, func(library av.LibraryInfo) bool {
		return library.Name == "libavcodec" && slices.Compare(library.Loaded[:], r[:]) >= 0
	})
}

// Banner returns what stands for the output of ffmpeg -version. Programs read FFmpeg's release from its third word.
func Banner(gofilterVersion string) string {
	numbers := func(v av.LibraryVersion) string { return fmt.Sprintf("%2d.%3d.%3d", v[0], v[1], v[2]) }
	build := av.DescribeBuild()
	var p page
	p.line("ffmpeg version %s compatible: this is gofilter %s, a separate program that uses FFmpeg's libraries", build.Release, gofilterVersion)
	p.line("built with %s", runtime.Version())
	p.line("configuration: %s", build.Configuration)
	for _, library := range build.Libraries {
		p.line("%-14s %s / %s", library.Name, numbers(library.Compiled), numbers(library.Loaded))
	}
	return p.String()
}

func writeConfiguration(p *page) {
	// The argument of one option may hold another, as in --pkg-config='pkg-config --static'.
	options := strings.NewReplacer("pkg-config --", "pkg-config --", " --", "\n    --").Replace(av.DescribeBuild().Configuration)
	p.line("\n  configuration:\n    %s", options)
}

func writeLicense(p *page) {
	inFull := strings.NewReplacer("LGPL", "GNU Lesser General Public License", "GPL", "GNU General Public License")
	p.line("gofilter is free software under the MIT License, and comes with no warranty.")
	p.line("It uses FFmpeg's libraries, whose terms in this build are:\n%s", inFull.Replace(av.DescribeBuild().License))
}
