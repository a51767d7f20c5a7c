package testmedia

import (
	"cmp"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Packet is what ffprobe says of a packet. Its times are in the stream's time base.
type Packet struct {
	PTS, DTS int64
	Flags    string
	Position int `json:"pos,string"`
	Size     int `json:",string"`
}

// Packets returns the packets of a file's first video stream, in the order of decoding, and their time base.
func Packets(t testing.TB, path string) (packets []Packet, timeBase *big.Rat) {
	t.Helper()
	var file struct {
		Packets []Packet
		Streams []struct {
			TimeBase *big.Rat `json:"time_base"`
		}
	}
	text := output(t, "ffprobe", Words("-select_streams v:0 -show_entries packet=pts,dts,flags,pos,size:stream=time_base -of json %s", path)...)
	require.NoError(t, json.Unmarshal(text, &file))
	return file.Packets, file.Streams[0].TimeBase
}

// Keyframes returns the places of a file's keyframes among its video packets.
func Keyframes(t testing.TB, path string) (places []int) {
	t.Helper()
	packets, _ := Packets(t, path)
	for place, packet := range packets {
		if strings.Contains(packet.Flags, "K") {
			places = append(places, place)
		}
	}
	return places
}

// AssertReordered checks that a file's video is stored out of order, shows exactly the frames of these
// numbers at a rate such as "30000/1001", and decodes each after the one before and in time to be shown.
func AssertReordered(t testing.TB, path, rate string, frames []int) {
	t.Helper()
	packets, timeBase := Packets(t, path)
	framesPerTick, _ := new(big.Rat).SetString(rate)
	framesPerTick.Mul(framesPerTick, timeBase)
	byPTS := func(a, b Packet) int { return cmp.Compare(a.PTS, b.PTS) }
	assert.False(t, slices.IsSortedFunc(packets, byPTS), "there are no B-frames")
	for i, packet := range packets {
		assert.LessOrEqual(t, packet.DTS, packet.PTS, "packet %d", i)
		if i > 0 {
			// A muxer makes equal times rise by a tick, so that would not do.
			step, _ := new(big.Rat).Mul(big.NewRat(packet.DTS-packets[i-1].DTS, 1), framesPerTick).Float64()
			assert.GreaterOrEqual(t, step, 1.0, "the DTS of packet %d", i)
		}
	}
	var want, got []string
	for _, number := range frames {
		want = append(want, strconv.Itoa(number))
	}
	for _, packet := range slices.SortedFunc(slices.Values(packets), byPTS) {
		got = append(got, new(big.Rat).Mul(big.NewRat(packet.PTS, 1), framesPerTick).RatString())
	}
	assert.Equal(t, want, got, "the PTS, in frames")
}
