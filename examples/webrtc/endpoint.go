package main

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"sync"

	"github.com/pion/webrtc/v4"
)

// endpoint speaks WHIP (RFC 9725) to guests, or its twin WHEP to viewers. An offer is posted to its path, and the answer
// names a session, which ends when it is deleted. It is safe for concurrent use.
type endpoint struct {
	path  string
	role  role
	most  int
	video []webrtc.RTPCodecCapability
	// admit connects a peer's tracks to the studio.
	admit func(*peer, *http.Request) error

	mutex sync.Mutex
	// sessions has each by a name that only its peer knows.
	sessions map[string]session
}

type session struct {
	end  context.CancelFunc
	over chan struct{}
}

// begin answers an offer. The peer stays until it goes, is sent away or serving ends.
func (e *endpoint) begin(serving context.Context, w http.ResponseWriter, r *http.Request) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/sdp" {
		return refusal{http.StatusUnsupportedMediaType, "The offer must be application/sdp."}
	}
	offer, err := readBody(r)
	if err != nil {
		return err
	}
	ctx, name, err := e.reserve(serving)
	if err != nil {
		return err
	}
	p, err := newPeer(ctx, r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr), string(offer), e.video)
	if err != nil {
		e.release(name)
		return err
	}
	dismiss := func() {
		p.close()
		e.release(name)
	}
	var answer string
	if err = e.admit(p, r); err == nil {
		answer, err = p.answer()
	}
	if err != nil {
		dismiss()
		return err
	}
	context.AfterFunc(p.life, dismiss)
	w.Header().Set("Content-Type", "application/sdp")
	w.Header().Set("Location", e.path+"/"+name)
	w.WriteHeader(http.StatusCreated)
	_, _ = io.WriteString(w, answer)
	return nil
}

// finish answers when the session's place is free again.
func (e *endpoint) finish(_ http.ResponseWriter, r *http.Request) error {
	e.mutex.Lock()
	s, found := e.sessions[r.PathValue("session")]
	e.mutex.Unlock()
	if !found {
		return refusal{http.StatusNotFound, "There is no such session."}
	}
	s.end()
	<-s.over
	return nil
}

// noContent is WHIP's answer to a GET.
func noContent(w http.ResponseWriter, _ *http.Request) error {
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (e *endpoint) reserve(serving context.Context) (_ context.Context, name string, _ error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch {
	case serving.Err() != nil:
		return nil, "", refusal{http.StatusServiceUnavailable, "The studio is closing."}
	case len(e.sessions) >= e.most:
		return nil, "", refusal{http.StatusServiceUnavailable, "The studio is full. Try again when someone has left."}
	case e.sessions == nil:
		e.sessions = map[string]session{}
	}
	ctx, end := context.WithCancel(serving)
	name = rand.Text()
	e.sessions[name] = session{end, make(chan struct{})}
	return ctx, name, nil
}

func (e *endpoint) release(name string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.sessions[name].end()
	close(e.sessions[name].over)
	delete(e.sessions, name)
}

func (e *endpoint) count() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return len(e.sessions)
}

// wait returns when every session is over. Serving must have ended, so that none can begin.
func (e *endpoint) wait() {
	e.mutex.Lock()
	left := maps.Clone(e.sessions)
	e.mutex.Unlock()
	for _, s := range left {
		<-s.over
	}
}
