package main

import (
	"fmt"
	"strings"
)

// stillFilter withholds unchanged pictures, but lets one through when motion has stopped, for the encoder
// to refresh, and one each second, so that players and a crash see time pass.
const stillFilter = "band_hash=drop=1:settle=0.25:keepalive=1"

// soundFilter holds the samples to their timestamps. It absorbs the drift of the device's clock by
// stretching too little to hear, and closes a larger step, as at a pause, with silence or a cut.
// Without flags=res, the first stretch makes libswresample start again from first_pts.
const soundFilter = "aresample=flags=res:async=100:min_hard_comp=0.03:first_pts=0"

// mixFilter takes the number of sounds. Each keeps its level, and the limiter acts only where their sum would clip.
const mixFilter = "amix=inputs=%d:normalize=0,alimiter=level=0:latency=1"

// graphs returns those of the recording, and the streams that they make. The inputs are the screen, the camera if
// there is one, and the sounds. Nothing that the user has typed is written into them.
func (s *settings) graphs() (graphs, streams []string) {
	pixels, blending := s.pixelFormats()
	video, firstSound := fmt.Sprintf("[0:v]%s,colorconv=format=%s[video]", stillFilter, pixels), 1
	if s.camera.device.URL != "" {
		// The first band_hash spares converting a still screen, and the second comes after the camera, which moves on its own.
		video, firstSound = fmt.Sprintf("[0:v]band_hash,colorconv=format=%s[screen];[screen][1:v]overlay=%s:format=%s,%s,colorconv=format=%[1]s[video]",
			pixels, positions[s.camera.corner], blending, stillFilter), 2
	}
	if len(s.sounds) == 0 {
		return []string{video}, []string{"[video]"}
	}
	return []string{video, soundGraph(firstSound, len(s.sounds))}, []string{"[video]", "[sound]"}
}

// pixelFormats returns the encoder's, and overlay's name for it.
func (s *settings) pixelFormats() (pixels, blending string) {
	switch {
	case s.tenBit && s.fullChroma:
		return "yuv444p10", "yuv444p10"
	case s.tenBit:
		return "p010", "yuv420p10"
	case s.fullChroma:
		return "yuv444p", "yuv444"
	}
	return "nv12", "yuv420"
}

func soundGraph(first, count int) string {
	if count == 1 {
		return fmt.Sprintf("[%d:a]%s[sound]", first, soundFilter)
	}
	var chains, labels strings.Builder
	for input := first; input < first+count; input++ {
		fmt.Fprintf(&chains, "[%d:a]%s[sound%[1]d];", input, soundFilter)
		fmt.Fprintf(&labels, "[sound%d]", input)
	}
	return chains.String() + labels.String() + fmt.Sprintf(mixFilter, count) + "[sound]"
}
