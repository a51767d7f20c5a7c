package main

import (
	"encoding/json"
	"net/http"
	"strconv"
)

// command is something that the director's page asks for.
type command func(r *http.Request, body []byte) error

func (s *server) commands() map[string]command {
	id := func(r *http.Request) int {
		id, _ := strconv.Atoi(r.PathValue("id")) // no source has 0
		return id
	}
	return map[string]command{
		"GET /api/studio":          func(*http.Request, []byte) error { return nil },
		"PATCH /api/studio":        func(_ *http.Request, body []byte) error { return s.studio.direct(body) },
		"PATCH /api/sources/{id}":  func(r *http.Request, body []byte) error { return s.studio.treat(id(r), body) },
		"DELETE /api/sources/{id}": func(r *http.Request, _ []byte) error { return s.studio.dismiss(id(r)) },
		"PUT /api/recording":       func(r *http.Request, _ []byte) error { return s.studio.recorder.start(r.Context()) },
		"DELETE /api/recording":    func(*http.Request, []byte) error { return s.studio.recorder.stop() },
	}
}

// thenReport answers a command with the state that it has led to.
func (s *server) thenReport(act command) handler {
	controls := keyControls()
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := readBody(r)
		if err == nil {
			err = act(r, body)
		}
		if err != nil {
			return err
		}
		state := s.report()
		state.KeyControls = controls
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(state) // the page asks again
		return nil
	}
}

// report is all that the director's page shows.
type report struct {
	direction
	reading
	Width        int            `json:"width"`
	Height       int            `json:"height"`
	Sources      []sourceReport `json:"sources"`
	Viewers      int            `json:"viewers"`
	MostGuests   int            `json:"mostGuests"`
	Recording    recording      `json:"recording"`
	GuestSecret  string         `json:"guestSecret"`
	ViewerSecret string         `json:"viewerSecret"`
	KeyControls  []control      `json:"keyControls"`
}

type sourceReport struct {
	source
	IsGuest    bool    `json:"isGuest"`
	HasPicture bool    `json:"hasPicture"`
	Level      float64 `json:"level"`
	// Buffer is the milliseconds for which its frames are held back, to make up for uneven arrival.
	Buffer int64 `json:"buffer"`
}

func (s *server) report() report {
	now, compositor := s.studio.look(), s.studio.compositor
	r := report{
		direction: now.direction, reading: s.studio.broadcast.meter.read(compositor.Time()),
		Width: compositor.Bounds().Dx(), Height: compositor.Bounds().Dy(),
		Viewers: s.viewers.count(), MostGuests: s.guests.most, Recording: s.studio.recorder.state(),
		GuestSecret: s.secrets[guest], ViewerSecret: s.secrets[viewer],
	}
	r.Featured = now.sources[max(now.index(now.Featured), 0)].ID
	for _, each := range now.sources {
		stats := each.input.Stats()
		r.Sources = append(r.Sources, sourceReport{each, each.dismiss != nil, stats.HasPicture, stats.Level, stats.Delay.Milliseconds()})
	}
	return r
}
