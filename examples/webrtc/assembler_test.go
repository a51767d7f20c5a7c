package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// transcript notes what a decoder would get.
type transcript []string

func (s *transcript) PushRTP(_ context.Context, data []byte, timestamp uint32) error {
	*s = append(*s, fmt.Sprintf("%s@%d", data, timestamp))
	return nil
}

func (s *transcript) Lost() { *s = append(*s, "lost") }

func TestTheAssembler(t *testing.T) {
	// These are packets of VP8, whose sequence numbers wrap around. A capital begins a picture, and "_" is padding.
	sent := map[rune]*rtp.Packet{}
	for i, letter := range "AbcD_EfGH" {
		packet := &rtp.Packet{Payload: []byte{0, byte(letter)}}
		packet.SequenceNumber, packet.Timestamp, packet.Marker = uint16(65534+i), []uint32{1, 1, 1, 2, 2, 3, 3, 4, 5}[i], strings.ContainsRune("cDfH", letter)
		if letter == '_' {
			packet.Payload = nil
		} else if letter < 'a' {
			packet.Payload[0] = 0x10
		}
		sent[letter] = packet
	}
	// A space is a wait that exhausts its patience.
	for arrivals, want := range map[string]string{
		"Ab":         "",
		"Abc":        "Abc@1",
		"AcDb":       "Abc@1 D@2",
		"AbbcAD":     "Abc@1 D@2",
		"AbcD_EfGH":  "Abc@1 D@2 Ef@3 G@4 H@5",
		"AcD":        "",
		"AcD _bEf":   "lost lost D@2 Ef@3",
		"Abc_Ef GH":  "Abc@1 lost Ef@3 G@4 H@5",
		"AbcD_f GHE": "Abc@1 D@2 lost lost G@4 H@5",
	} {
		var got transcript
		samples, now := newAssembler("video/vp8", &got), time.Now()
		for _, letter := range arrivals {
			if letter == ' ' {
				now = now.Add(videoPatience)
			} else {
				require.NoError(t, samples.add(t.Context(), sent[letter], now))
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), arrivals)
	}
}
