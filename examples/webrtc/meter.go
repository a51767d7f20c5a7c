package main

import (
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const meterWindow = 2 * time.Second

// meter measures the packets that have left the encoders lately. It is safe for concurrent use.
type meter struct {
	mutex   sync.Mutex
	packets []measured
}

type measured struct {
	sent, delay time.Duration
	bytes       int
	isPicture   bool
}

// reading has the averages over the meterWindow.
type reading struct {
	FrameRate float64 `json:"frameRate"`
	BitRate   float64 `json:"bitRate"`
	// Delay is the milliseconds from a frame's time in the programme until it has been composed and encoded.
	Delay float64 `json:"delay"`
}

func (m *meter) note(p pipeline.Packet, now time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.forget(now)
	m.packets = append(m.packets, measured{now, now - p.PTS, len(p.Data), p.Stream.Format.Media == frame.Video})
}

func (m *meter) forget(now time.Duration) {
	m.packets = slices.DeleteFunc(m.packets, func(p measured) bool { return p.sent <= now-meterWindow })
}

func (m *meter) read(now time.Duration) reading {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.forget(now)
	var pictures, bits, delay float64
	for _, p := range m.packets {
		if bits += float64(8 * p.bytes); p.isPicture {
			pictures, delay = pictures+1, delay+p.delay.Seconds()*1000
		}
	}
	if pictures == 0 {
		return reading{}
	}
	seconds := min(now, meterWindow).Seconds()
	return reading{pictures / seconds, bits / seconds, delay / pictures}
}
