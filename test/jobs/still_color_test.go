package jobs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// colorChunks lists those of a PNG.
func colorChunks(t *testing.T, path string) (found []string) {
	t.Helper()
	header, _, _ := bytes.Cut(readFile(t, path), []byte("IDAT"))
	for _, chunk := range []string{"gAMA", "cHRM", "sRGB", "cICP", "iCCP"} {
		if bytes.Contains(header, []byte(chunk)) {
			found = append(found, chunk)
		}
	}
	return found
}

func TestAPNGGainsNoGamma(t *testing.T) {
	still := testmedia.Make(t, "in.png", "-f lavfi -i testsrc=s=64x48 -frames:v 1")
	video := func(tags string) string {
		return testmedia.Make(t, "in.h264", "-f lavfi -i testsrc2=s=64x48:d=0.1 -bsf:v h264_metadata=%s", tags)
	}
	sources := map[string]string{
		still: "chromakey=lime:0.1",
		video("colour_primaries=1:transfer_characteristics=1"): "",
		video("colour_primaries=5:transfer_characteristics=5"): "hflip",
	}
	for name, kind := range bothDevices {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, kind)
			for source, filter := range sources {
				for _, url := range []string{"out.png", "out.apng"} {
					assert.Empty(t, colorChunks(t, f.convert(Input{URL: source}, Output{URL: url, Video: Video{Filter: filter, Frames: 1}})), "%s by %q", url, filter)
				}
			}
		})
	}
}

func TestAPNGThatIsMeantToBeHDRSaysSo(t *testing.T) {
	out := Output{URL: "out.png", Video: Video{Pixel: frame.PixelFormat("rgb48be"), Frames: 1}}
	assert.Contains(t, colorChunks(t, newFixture(t, hwctx.CPU).convert(Input{URL: makeHDR10(t)}, out)), "cHRM")
}

// These have the colorants, in 1/65536, of the profiles that Apple, Adobe, Kodak and HP publish.
var (
	displayP3 = [3][]int32{{0x83DF, 0x3DBF, -0x45}, {0x4ABF, 0xB137, 0x0AB9}, {0x2838, 0x110B, 0xC8B9}}
	adobeRGB  = [3][]int32{{0x9C18, 0x4FA5, 0x04FC}, {0x348D, 0xA02C, 0x0F95}, {0x2631, 0x102F, 0xBE9C}}
	proPhoto  = [3][]int32{{0xCC34, 0x49BD, 0}, {0x229C, 0xB63E, 0}, {0x0807, 0x0006, 0xD340}}
	sRGB      = [3][]int32{{0x6FA2, 0x38F5, 0x0390}, {0x6299, 0xB785, 0x18DA}, {0x24A0, 0x0F84, 0xB6CF}}
)

// makeProfile returns one for a model such as "RGB ", with sRGB's curve.
func makeProfile(model string, colorants [3][]int32) []byte {
	return profileWithCurve(model, colorants, box("para", uint32(0), uint32(3<<16), []int32{0x26666, 0xF2A7, 0x0D59, 0x13D0, 0x0A5B})[4:])
}

// gammaProfile returns one whose curve is a power law, with the exponent in 1/256.
func gammaProfile(colorants [3][]int32, gamma uint32) []byte {
	return profileWithCurve("RGB ", colorants, box("curv", uint32(0), uint32(1), gamma<<16)[4:])
}

func profileWithCurve(model string, colorants [3][]int32, curve []byte) []byte {
	const headerSize, entries = 128, 6
	table, data := binary.BigEndian.AppendUint32(nil, entries), []byte{}
	for i, channel := range []string{"r", "g", "b"} {
		for j, tag := range [][]byte{box("XYZ ", uint32(0), colorants[i])[4:], curve} {
			table = append(table, box(channel+[]string{"XYZ", "TRC"}[j], uint32(headerSize+4+12*entries+len(data)), uint32(len(tag)))[4:]...)
			data = append(data, tag...)
		}
	}
	return box("none", uint32(4<<24), "mntr", model, "XYZ ", make([]byte, 12), "acsp", make([]byte, headerSize-40), table, data)
}

// makePhoto returns a JPEG of one colour, with a profile.
func makePhoto(t *testing.T, color string, profile []byte) string {
	t.Helper()
	path := testmedia.Make(t, "photo.jpg", "-f lavfi -i color=%s:s=64x48,format=rgb24 -frames:v 1 -pix_fmt yuvj444p -q:v 1", color)
	segment := slices.Concat([]byte("ICC_PROFILE\x00\x01\x01"), profile)
	marker := binary.BigEndian.AppendUint16([]byte{0xFF, 0xE2}, uint16(len(segment)+2))
	require.NoError(t, os.WriteFile(path, slices.Insert(readFile(t, path), 2, append(marker, segment...)...), 0o600))
	return path
}

func hasProfile(t *testing.T, path string) bool {
	t.Helper()
	_, picture := testmedia.SideDataOf(t, path)
	_, found := picture["ICC profile"]
	return found
}

func assertColor(t *testing.T, want []byte, path, what string) {
	t.Helper()
	assert.InDeltaSlice(t, want, testmedia.Pixels(t, path, "rgb24")[:3], 3, what)
}

func TestAnICCProfileIsKeptWithItsPixels(t *testing.T) {
	for name, kind := range bothDevices {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, kind)
			for _, profile := range [][]byte{gammaProfile(adobeRGB, 563), makeProfile("RGB ", displayP3)} {
				photo := makePhoto(t, "0xC86450", profile)
				for _, filter := range []string{"scale=32:24,crop=16:16", "chromakey=lime:0.1,lavfi.hflip", "format=rgb24"} {
					png := f.convert(Input{URL: photo}, Output{URL: "out.png", Video: Video{Filter: filter}})
					assert.Equal(t, []string{"iCCP"}, colorChunks(t, png), filter)
					jpeg := f.convert(Input{URL: png}, Output{URL: "out.jpg", Video: Video{Filter: filter}, Options: Options{"q": "1"}})
					assert.True(t, bytes.Contains(readFile(t, jpeg), profile), filter)
					assertColor(t, []byte{0xC8, 0x64, 0x50}, jpeg, filter)
				}
			}
		})
	}
}

func TestAnICCProfileIsDroppedWhenItNoLongerHolds(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, c := range []struct {
		model, filter string
		holds         bool
	}{
		{"GRAY", "format=gray", true}, {"GRAY", "format=rgb24", false}, {"CMYK", "null", false}, {"RGB ", "format=gray", false},
		{"RGB ", "setparams=color_primaries=bt709", false},
	} {
		photo := makePhoto(t, "gray", makeProfile(c.model, displayP3))
		require.True(t, hasProfile(t, photo))
		assert.Equal(t, c.holds, hasProfile(t, f.convert(Input{URL: photo}, Output{URL: "out.png", Video: Video{Filter: c.filter}})), "%v", c)
	}
}

func TestAnICCProfileOfDisplayP3IsFollowedWhereItCannotBeKept(t *testing.T) {
	// By the matrix between the two sets of primaries, (200, 100, 80) in Display P3 is this in sRGB.
	want := []byte{215, 93, 73}
	photo, grey := makePhoto(t, "0xC86450", makeProfile("RGB ", displayP3)), testmedia.Make(t, "grey.png", "-f lavfi -i color=gray:s=64x48 -frames:v 1")
	for name, kind := range bothDevices {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, kind)
			for _, out := range []Output{
				{URL: "out.mp4", Options: Options{"crf": "4"}}, {URL: "out.bmp"},
				{URL: "named.png", Video: Video{Filter: "colorconv=primaries=bt709"}},
			} {
				path := f.convert(Input{URL: photo}, out)
				assertColor(t, want, path, out.URL)
				assert.False(t, hasProfile(t, path), out.URL)
			}
			for _, graph := range []string{"[1][0]overlay", "[0][1]hstack"} {
				path := f.run(Job{Inputs: []Input{{URL: photo}, {URL: grey}}, Graphs: []string{graph}, Outputs: []Output{{URL: "mixed.png"}}})
				assertColor(t, want, path, graph)
				assert.Empty(t, colorChunks(t, path), graph)
			}
			for _, graph := range []string{"%s", "%s,scale=32:24,avgblur", "color=s=64x48:d=0.04[bg];%s[top];[bg][top]overlay"} {
				played := Job{Graphs: []string{fmt.Sprintf(graph, "movie="+photo)}, Outputs: []Output{{URL: "played.mp4", Options: Options{"crf": "4"}}}}
				assertColor(t, want, f.run(played), graph)
			}
			doubled := f.convert(Input{URL: photo}, Output{URL: "doubled.jpg", Video: Video{Filter: "split,hstack"}})
			assertColor(t, []byte{200, 100, 80}, doubled, "a filter that drops side data")
			assert.True(t, hasProfile(t, doubled))
		})
	}
}

func TestAGreyPNGOfAWidePhotoGainsNoGamma(t *testing.T) {
	f, photo := newFixture(t, hwctx.CPU), makePhoto(t, "0xC86450", makeProfile("RGB ", displayP3))
	for _, video := range []Video{{Filter: "format=gray"}, {Filter: "format=ya8"}, {Pixel: "gray16be"}, {Pixel: "monob"}} {
		assert.Empty(t, colorChunks(t, f.convert(Input{URL: photo}, Output{URL: "out.png", Video: video})), "%v", video)
	}
}

func TestAnICCProfileHoldsOnlyForItsOwnPicture(t *testing.T) {
	f, folder := newFixture(t, hwctx.CPU), t.TempDir()
	wide := f.convert(Input{URL: makePhoto(t, "0xC86450", makeProfile("RGB ", displayP3))}, Output{URL: "wide.png", Video: Video{Pixel: "rgb24"}})
	plain := testmedia.Make(t, "plain.png", "-f lavfi -i color=0xC86450:s=64x48,format=rgb24 -frames:v 1")
	for name, source := range map[string]string{"/in1.png": wide, "/in2.png": plain} {
		require.NoError(t, os.WriteFile(folder+name, readFile(t, source), 0o600))
	}
	in := Input{URL: folder + "/in%d.png"}
	pictures := f.convert(in, Output{URL: "out%d.png"})
	for number, chunks := range map[string][]string{"1": {"iCCP"}, "2": nil} {
		path := strings.Replace(pictures, "%d", number, 1)
		assert.Equal(t, chunks, colorChunks(t, path), number)
		assertColor(t, []byte{200, 100, 80}, path, number)
	}
	for _, job := range []Job{{Inputs: []Input{in}}, {Graphs: []string{"movie=" + in.URL}}} {
		job.Outputs = []Output{{URL: "out.mp4", Options: Options{"crf": "4"}}}
		video := testmedia.Pixels(t, f.run(job), "rgb24")
		assert.InDeltaSlice(t, []byte{215, 93, 73}, video[:3], 3, job.Graphs)
		assert.InDeltaSlice(t, []byte{200, 100, 80}, video[len(video)-3:], 3, job.Graphs)
	}
}

func TestAnyMatrixProfileIsFollowedWhereItCannotBeKept(t *testing.T) {
	grey := Input{URL: testmedia.Make(t, "grey.png", "-f lavfi -i color=gray:s=64x48 -frames:v 1")}
	other := makePhoto(t, "gray", makeProfile("RGB ", displayP3))
	// LittleCMS gives these in sRGB for (150, 110, 80).
	for name, c := range map[string]struct {
		profile []byte
		want    []byte
	}{
		"Adobe RGB": {gammaProfile(adobeRGB, 563), []byte{164, 110, 77}},
		"ProPhoto":  {gammaProfile(proPhoto, 461), []byte{201, 118, 92}},
	} {
		photo := Input{URL: makePhoto(t, "0x966E50", c.profile)}
		onBothDevices(t, func(t *testing.T, f *fixture) {
			for _, out := range []Output{
				{URL: "out.mp4", Options: Options{"crf": "4"}}, encodedWith("ffv1", "out.mkv"), {URL: "out.bmp", Video: Video{Filter: "lavfi.scale=32:24,avgblur"}},
				{URL: "named.png", Video: Video{Filter: "colorconv=primaries=bt709"}}, {URL: "asked.png", Options: Options{"color_primaries": "bt709"}},
			} {
				path := f.convert(photo, out)
				assertColor(t, c.want, path, name+" in "+out.URL)
				assert.False(t, hasProfile(t, path), name+" in "+out.URL)
			}
			for _, graph := range []string{"[1][0]overlay", "[0][1]hstack", "movie=" + photo.URL + "[top];[1][top]overlay", "movie=" + other + "[bg];[bg][0]overlay"} {
				assertColor(t, c.want, f.run(Job{Inputs: []Input{photo, grey}, Graphs: []string{graph}, Outputs: []Output{{URL: "mixed.png"}}}), name+" in "+graph)
			}
		})
	}
}

func TestAProfileThatIsSRGBOrNonsenseChangesNoColour(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	flat := [3][]int32{adobeRGB[0], adobeRGB[0], adobeRGB[2]}
	for i, profile := range [][]byte{makeProfile("RGB ", sRGB), gammaProfile(sRGB, 563), gammaProfile(flat, 563), gammaProfile(adobeRGB, 0), makeProfile("RGB ", adobeRGB)[:220]} {
		assertColor(t, []byte{150, 110, 80}, f.convert(Input{URL: makePhoto(t, "0x966E50", profile)}, Output{URL: "out.bmp"}), fmt.Sprint("profile ", i))
	}
}
