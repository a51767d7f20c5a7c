package framing

// kilobits has the bit rates by their code: for layers 2 and 3 of MPEG-1, and for both in later versions.
var kilobits = [3][16]int{
	{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
	{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
	{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
}

// IsShortMPEGAudio reports whether a frame of MP2 or MP3 has fewer bytes than its header says. Its decoder
// makes up the rest without a word.
func IsShortMPEGAudio(frame []byte) bool {
	if len(frame) < 4 || frame[0] != 0xff || frame[1]>>5 != 7 {
		return false
	}
	version, layer := frame[1]>>3&3, 4-frame[1]>>1&3
	rate := [4]int{44100, 48000, 32000}[frame[2]>>2&3] / [4]int{4, 1, 2, 1}[version]
	if rate == 0 || version == 1 || layer != 2 && layer != 3 {
		return false
	}
	const mpeg1 = 3
	table, samples := kilobits[layer-2], 1152
	if version != mpeg1 {
		table = kilobits[2]
		samples /= int(layer) - 1
	}
	return len(frame) < samples/8*table[frame[2]>>4]*1000/rate+int(frame[2]>>1&1)
}
