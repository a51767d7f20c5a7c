// Package vadriver puts a stand-in for a VAAPI driver, whose C is in the folder below, under a program.
// It shows what libav gives a driver. It cannot show what a real one makes of that.
package vadriver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// RateControl is libva's bit for a mode.
type RateControl int

// The modes that the stand-in has.
const (
	CBR  RateControl = 0x2
	VBR  RateControl = 0x4
	CQP  RateControl = 0x10
	ICQ  RateControl = 0x40
	QVBR RateControl = 0x400
)

// Profile is libva's number for one.
type Profile int

// The profiles that the stand-in has.
const (
	H264High                Profile = 7
	H264ConstrainedBaseline Profile = 13
	HEVCMain                Profile = 17
	HEVCMain10              Profile = 18
	AV1                     Profile = 32
)

// Config says how the driver behaves.
type Config struct {
	// Decoded has the pictures that its decoders are to give, in the order of decoding, as NV12 or P010 of the coded size.
	// When they run out, it fails.
	Decoded []byte
	// RateControls are all of them if it is 0.
	RateControls RateControl
	// OnlyH264 leaves out the other codecs.
	OnlyH264 bool
}

// Driver serves one run of a program.
type Driver struct {
	// Node stands for the render node, and Env is what the program's environment needs.
	Node   string
	Env    []string
	folder string
}

// New builds the driver, if this process has not yet.
func New(t testing.TB, config Config) Driver {
	library := testenv.Library(t, "standin_drv_video.so", "internal/testkit/vadriver/driver", "-I/usr/include/libdrm")
	d := Driver{folder: t.TempDir()}
	d.Node = d.path("node")
	for name, contents := range map[string][]byte{"node": nil, "report": nil, "encoded": nil, "decoded": config.Decoded} {
		require.NoError(t, os.WriteFile(d.path(name), contents, 0o600))
	}
	d.Env = []string{
		"LD_PRELOAD=" + library, "LIBVA_DRIVERS_PATH=" + filepath.Dir(library), "LIBVA_DRIVER_NAME=standin",
		"VA_STANDIN_REPORT=" + d.path("report"), "VA_STANDIN_ENCODED=" + d.path("encoded"), "VA_STANDIN_DECODED=" + d.path("decoded"),
	}
	if config.RateControls != 0 {
		d.Env = append(d.Env, fmt.Sprint("VA_STANDIN_RATE_CONTROLS=", int(config.RateControls)))
	}
	if config.OnlyH264 {
		d.Env = append(d.Env, "VA_STANDIN_PROFILES=3")
	}
	return d
}

func (d Driver) path(name string) string { return filepath.Join(d.folder, name) }

// Event is one thing that the driver has done. Each kind has only some of the fields.
type Event struct {
	// Encoders have these.
	Profile     Profile
	RateControl RateControl
	// Rates have these, and Speeds a Level.
	BitRate, Quality, Level int
	// Pictures have these.
	Key       bool
	Quantiser int
	// Decodes and Encodes have a size.
	Width, Height int
	FromDecoder   bool
	// Surfaces are those that were left at an end.
	Surfaces int
}

// Report is all that the driver has done, by kind and in order.
type Report struct {
	Encoders, Rates, Speeds, Pictures, Encodes, Decodes, Uploads, Downloads []Event
	// Encoded has the pixels of Encodes.
	Encoded []byte
}

// Report fails the test if the program has used an object that does not exist, or left a surface behind.
func (d Driver) Report(t testing.TB) (r Report) {
	text, err := os.ReadFile(d.path("report"))
	require.NoError(t, err)
	lists := map[string]*[]Event{
		"encoder": &r.Encoders, "rate": &r.Rates, "speed": &r.Speeds, "picture": &r.Pictures, "encode": &r.Encodes,
		"decode": &r.Decodes, "upload": &r.Uploads, "download": &r.Downloads, "terminate": new([]Event),
	}
	ended := true
	for line := range bytes.Lines(text) {
		var event struct {
			Event
			Kind string `json:"Event"`
		}
		require.NoError(t, json.Unmarshal(line, &event))
		require.Contains(t, lists, event.Kind, "%s", line)
		require.Zero(t, event.Surfaces, "surfaces were left")
		*lists[event.Kind], ended = append(*lists[event.Kind], event.Event), event.Kind == "terminate"
	}
	require.True(t, ended, "the device was not closed")
	r.Encoded, err = os.ReadFile(d.path("encoded"))
	require.NoError(t, err)
	return r
}
