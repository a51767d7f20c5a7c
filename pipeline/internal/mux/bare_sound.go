package mux

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// describeSound is given the latest packet, or nil before the first. libav has no call that makes these headers.
func (b *Bare) describeSound(packet []byte) (err error) {
	if b.Parameters != nil {
		return nil
	}
	contents := b.given
	switch contents.Codec.String() {
	case "opus":
		err = describeOpus(&contents)
	case "aac":
		if len(contents.Header) == 0 && (contents.Sound.SampleRate == 0 || contents.Sound.Channels == "") && packet == nil {
			return nil // it may come with ADTS headers
		}
		err = describeAAC(&contents, packet)
	}
	switch sound := contents.Sound; {
	case err != nil:
		return err
	case sound.SampleRate <= 0 || sound.Channels == "":
		return stage.Invalid("a Stream of %v needs the SampleRate and the Channels of its Format", contents.Codec)
	}
	if b.Parameters, err = av.NewParameters(contents, av.Rational{Num: 1, Den: contents.Sound.SampleRate}, av.Rational{}); err != nil {
		return stage.Invalid("%w", err)
	}
	b.given.FrameSize = contents.FrameSize
	return nil
}

// describeOpus follows RFC 7845. Any packet decodes to stereo, which is therefore the default.
func describeOpus(c *av.Contents) error {
	const magic, version, rate, channelsAt, headerSize = "OpusHead", 1, 48000, 9, 19
	if len(c.Header) == 0 {
		channels := av.ChannelCount(cmp.Or(c.Sound.Channels, "stereo"))
		if channels != 1 && channels != 2 {
			return stage.Invalid("a Stream of opus needs a Header, unless its Channels are mono or stereo")
		}
		c.Header = binary.LittleEndian.AppendUint32(append([]byte(magic), version, byte(channels), 0, 0), rate)
		c.Header = append(c.Header, 0, 0, 0)
	}
	if len(c.Header) < headerSize || string(c.Header[:len(magic)]) != magic {
		return stage.Invalid("the Header of a Stream of opus is an %s, or empty", magic)
	}
	c.Sound = av.Sound{SampleRate: rate, Channels: av.DefaultChannels(int(c.Header[channelsAt]))}
	c.FrameSize = rate / 50 // the usual one; MP4 wants one stated, and still goes by each packet's
	return nil
}

// opusDuration reads a packet's table of contents, as in RFC 6716.
func opusDuration(packet []byte) time.Duration {
	const shortest = 2500 * time.Microsecond
	each := shortest << (packet[0] >> 3 & 3)
	switch config := packet[0] >> 3; {
	case config < 12:
		each = min(4*each, 60*time.Millisecond)
	case config < 16:
		each = 4 * shortest << (config & 1)
	}
	switch code := packet[0] & 3; {
	case code == 0:
		return each
	case code < 3 || len(packet) < 2:
		return 2 * each
	}
	return time.Duration(packet[1]&0x3F) * each
}

// These are in the order of their codes in an AudioSpecificConfig. A count of channels of zero is none of the usual.
var (
	aacRates    = []int{96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350}
	aacChannels = []int{0, 1, 2, 3, 4, 5, 6, 8}
)

// describeAAC takes the first that it has of the header, a packet's ADTS header, and the sound.
func describeAAC(c *av.Contents, packet []byte) error {
	const lowComplexity, escape, frameSize = 2, 31, 1024
	config := func(object, rate, channels int) []byte {
		return binary.BigEndian.AppendUint16(nil, uint16(object<<11|rate<<7|channels<<3))
	}
	switch rate, channels := slices.Index(aacRates, c.Sound.SampleRate), slices.Index(aacChannels, av.ChannelCount(c.Sound.Channels)); {
	case len(c.Header) > 0:
	case len(packet) > 3 && packet[0] == 0xFF && packet[1]&0xF6 == 0xF0:
		c.Header = config(int(packet[2]>>6)+1, int(packet[2]>>2&0xF), int(packet[2]&1<<2|packet[3]>>6))
	case rate >= 0 && channels > 0:
		c.Header = config(lowComplexity, rate, channels)
	}
	if len(c.Header) < 2 {
		return stage.Invalid("a Stream of aac needs its AudioSpecificConfig as the Header, or packets in ADTS, or a usual SampleRate and Channels")
	}
	bits := int(binary.BigEndian.Uint16(c.Header))
	if rate, channels := bits>>7&0xF, bits>>3&0xF; bits>>11 != escape && rate < len(aacRates) {
		c.Sound.SampleRate, c.FrameSize = aacRates[rate], frameSize
		if channels > 0 && channels < len(aacChannels) {
			c.Sound.Channels = av.DefaultChannels(aacChannels[channels])
		}
	}
	return nil
}
