package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	longestName, longestCaption = 40, 120
	transitionLength            = 500 * time.Millisecond
)

var errNoSource = errors.New("that guest has left")

// studio keeps the compositor's scene in step with who is there and what the director has chosen. It is safe for
// concurrent use.
type studio struct {
	compositor *compose.Compositor
	broadcast  *broadcast
	recorder   *recorder

	mutex  sync.Mutex
	stage  stage
	lastID int
}

// stage is all that decides the scene. A change is made to a copy, which counts only if the compositor takes its scene.
type stage struct {
	direction
	sources []source
	// background shows through a key.
	background compose.Content
}

// direction is what the director chooses for the whole programme.
type direction struct {
	Layout     layout     `json:"layout"`
	Transition transition `json:"transition"`
	// Featured is the ID of the source that fills the picture. If that has left, the first one does.
	Featured int    `json:"featured"`
	Caption  string `json:"caption"`
}

// source is the host or a guest.
type source struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	treatment
	input *compose.Input
	// dismiss sends a guest away, and is nil for the host.
	dismiss func()
}

// treatment is what the director chooses for one source.
type treatment struct {
	Keyed bool              `json:"keyed"`
	Key   map[string]string `json:"key"`
	Muted bool              `json:"muted"`
	Gain  float64           `json:"gain"`
}

type transition string

var transitions = map[transition]compose.Transition{
	"cut": compose.Cut(), "fade": compose.Fade(transitionLength), "move": compose.Move(transitionLength),
}

func openStudio(ctx context.Context, c config) (*studio, error) {
	size, err := c.pictureSize(ctx)
	if err != nil {
		return nil, err
	}
	s := &studio{stage: stage{direction: direction{Layout: grid, Transition: "move"}, background: compose.NewImage(drawBackdrop(size))}}
	if s.broadcast, err = newBroadcast(func() time.Duration { return s.compositor.Time() }); err != nil {
		return nil, err
	}
	s.compositor, err = compose.Open(ctx, compose.Config{
		Width: size.X, Height: size.Y, FrameRate: c.frameRate(), Outputs: []pipeline.Output{s.broadcast.output(c.kilobits)},
	})
	if err != nil {
		return nil, err
	}
	s.recorder = &recorder{job: s.compositor.Pipeline(), folder: c.recordings, kilobits: c.kilobits}
	return s, nil
}

// frameRate follows -i framerate, so that a faster camera or screen loses no pictures.
func (c config) frameRate() frame.Rational {
	rate := frame.Rational{Den: 1}
	if _, _ = fmt.Sscanf(c.inputOptions["framerate"], "%d/%d", &rate.Num, &rate.Den); rate.Float() > 30 {
		return rate
	}
	return frame.Rational{Num: 30, Den: 1}
}

// change shows the stage that edit makes, by the transition that it returns. After an error all is as it was.
func (s *studio) change(edit func(*stage) (transition, error)) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	next := s.stage
	next.sources = slices.Clone(next.sources)
	how, err := edit(&next)
	if err != nil {
		return err
	}
	if err := s.compositor.SetScene(next.scene(s.compositor.Bounds()), transitions[how]); err != nil {
		return err
	}
	s.stage = next
	for _, each := range next.sources {
		each.input.SetMuted(each.Muted)
		err = cmp.Or(err, each.input.SetGain(each.Gain))
	}
	return err
}

// add puts a source on the stage, and returns its ID.
func (s *studio) add(added source) (id int, err error) {
	err = s.change(func(next *stage) (transition, error) {
		s.lastID++
		added.ID, added.Gain = s.lastID, 1
		next.sources = append(next.sources, added)
		if added.dismiss == nil {
			return "cut", nil
		}
		return next.Transition, nil
	})
	return added.ID, err
}

func (s *studio) remove(id int) {
	err := s.change(func(next *stage) (transition, error) {
		next.sources = slices.DeleteFunc(next.sources, func(each source) bool { return each.ID == id })
		return next.Transition, nil
	})
	if err != nil && !errors.Is(err, pipeline.ErrClosed) {
		slog.Error("cannot take a guest off the stage", "error", err)
	}
}

// direct applies the fields of a direction that some JSON has.
func (s *studio) direct(patch []byte) error {
	return s.change(func(next *stage) (_ transition, err error) {
		if err := json.Unmarshal(patch, &next.direction); err != nil {
			return "", err
		}
		if _, known := transitions[next.Transition]; !known || !slices.Contains(layouts, next.Layout) {
			return "", fmt.Errorf("there is no layout %q or no transition %q", next.Layout, next.Transition)
		}
		next.Caption, err = oneLine("a caption", next.Caption, longestCaption)
		return next.Transition, err
	})
}

// treat applies the fields of a treatment that some JSON has.
func (s *studio) treat(id int, patch []byte) error {
	const highestGain = 4
	return s.change(func(next *stage) (transition, error) {
		i := next.index(id)
		if i < 0 {
			return "", errNoSource
		}
		t := &next.sources[i].treatment
		t.Key = maps.Clone(t.Key)
		if err := json.Unmarshal(patch, t); err != nil {
			return "", err
		}
		if t.Gain < 0 || t.Gain > highestGain {
			return "", fmt.Errorf("%g is not a gain from 0 to %d", t.Gain, highestGain)
		}
		return "cut", checkKey(t.Key)
	})
}

func (s *studio) dismiss(id int) error {
	now := s.look()
	i := now.index(id)
	switch {
	case i < 0:
		return errNoSource
	case now.sources[i].dismiss == nil:
		return errors.New("the host cannot be removed")
	}
	now.sources[i].dismiss()
	return nil
}

// look returns the present stage, which is read-only.
func (s *studio) look() stage {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.stage
}

func (s stage) index(id int) int {
	return slices.IndexFunc(s.sources, func(each source) bool { return each.ID == id })
}

// oneLine needs to escape nothing, since compose.Text and the pages both show text as it is.
func oneLine(what, text string, longest int) (string, error) {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if utf8.RuneCountInString(text) > longest {
		return "", fmt.Errorf("%s can have at most %d characters", what, longest)
	}
	return text, nil
}
