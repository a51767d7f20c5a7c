package lavfi

import (
	"os"
	"slices"
)

// purpose says what a graph is built for.
type purpose struct {
	// threads is 0 for one on each core.
	threads int
	isTrial bool
}

// forTrial is a graph that is only asked what it would do.
var forTrial = purpose{threads: 1, isTrial: true}

// writtenFiles gives the options that name a file which a filter empties as soon as it is set up.
var writtenFiles = map[string][]string{
	"metadata": {"file"}, "ametadata": {"file"}, "curves": {"plot"}, "deshake": {"filename"}, "firequalizer": {"dumpfile"},
	"libvmaf": {"log_path"}, "loudnorm": {"stats_file"}, "vidstabdetect": {"result"}, "vmafmotion": {"stats_file"},
	"psnr": {"stats_file", "f"}, "ssim": {"stats_file", "f"}, "ssim360": {"stats_file", "f"}, "xpsnr": {"stats_file", "f"},
}

// WritesFile reports whether the filter may write one.
func (f Filter) WritesFile() bool {
	return f.Option(writtenFiles[f.Name]...) != "" || f.Name == "vidstabdetect"
}

// writingNothing keeps a trial from emptying a file, which the running filter may be writing.
func (f Filter) writingNothing() Filter {
	if f.Name == "vidstabdetect" { // which has a file by default
		f = f.withDefault("result", os.DevNull)
	}
	f.Arguments = slices.Clone(f.Arguments)
	for i, argument := range f.Arguments {
		if slices.Contains(writtenFiles[f.Name], argument.Key) {
			f.Arguments[i].Value = os.DevNull
		}
	}
	return f
}
