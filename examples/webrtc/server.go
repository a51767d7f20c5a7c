package main

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/pion/webrtc/v4"
)

const (
	largestBody = 64 << 10
	mostViewers = 64
)

//go:embed page
var files embed.FS

// role is what a link allows. Each may also do all that those before it may.
type role int

const (
	viewer role = iota
	guest
	director
)

// server hands out the pages, and lets those who have a secret into the studio.
type server struct {
	studio *studio
	// secrets has one for each role, which is in its link's fragment. Other web pages can reach a loopback port, and so
	// can other users of the machine, but they cannot read that.
	secrets         [director + 1]string
	guests, viewers *endpoint
}

func newServer(s *studio, mostGuests int) *server {
	guests := &endpoint{path: "/whip", role: guest, most: mostGuests, video: guestCodecs}
	guests.admit = func(p *peer, r *http.Request) error { return s.admitGuest(p, r.URL.Query().Get("name")) }
	viewers := &endpoint{path: "/whep", role: viewer, most: mostViewers, video: []webrtc.RTPCodecCapability{s.broadcast.video.Codec()}}
	viewers.admit = func(p *peer, _ *http.Request) error { return s.admitViewer(p) }
	return &server{studio: s, secrets: [...]string{rand.Text(), rand.Text(), rand.Text()}, guests: guests, viewers: viewers}
}

func (s *server) routes(serving context.Context) http.Handler {
	routes := http.NewServeMux()
	page, _ := fs.Sub(files, "page")
	routes.Handle("GET /", http.FileServerFS(page))
	for _, e := range []*endpoint{s.guests, s.viewers} {
		routes.Handle("POST "+e.path, s.only(e.role, func(w http.ResponseWriter, r *http.Request) error { return e.begin(serving, w, r) }))
		routes.Handle("DELETE "+e.path+"/{session}", s.only(e.role, e.finish))
		routes.Handle("GET "+e.path, s.only(e.role, noContent))
		routes.Handle("GET "+e.path+"/{session}", s.only(e.role, noContent))
	}
	for pattern, act := range s.commands() {
		routes.Handle(pattern, s.only(director, s.thenReport(act)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		routes.ServeHTTP(w, r)
	})
}

// serve returns when ctx has ended and everyone has been sent away.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	web := &http.Server{
		Handler:     http.MaxBytesHandler(s.routes(ctx), largestBody),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: peerTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	cancel()
	web.Close()
	s.guests.wait()
	s.viewers.wait()
	return err
}

// handler writes nothing if it returns an error.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is an error with another status than 400.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.reason }

// only serves those who have a role, or a higher one.
func (s *server) only(least role, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var err error
		switch has, known := s.roleOf(r); {
		case !known:
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = refusal{http.StatusUnauthorized, "Open the whole link that you were given. It changes each time the studio starts."}
		case has < least:
			err = refusal{http.StatusForbidden, "Your link does not allow this."}
		default:
			err = handle(w, r)
		}
		if refused, is := errors.AsType[refusal](err); is {
			http.Error(w, refused.reason, refused.status)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}
}

func (s *server) roleOf(r *http.Request) (_ role, known bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	for each, secret := range s.secrets {
		if strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(secret)) == 1 {
			return role(each), true
		}
	}
	return 0, false
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, refusal{http.StatusRequestEntityTooLarge, err.Error()}
	}
	return body, err
}
