package main

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"time"
)

const largestOffer = 64 << 10

//go:embed page
var files embed.FS

// server hands out the page, and connects those who have the secret to the broadcast.
type server struct {
	broadcast *broadcast
	// secret is in the link's fragment. Other web pages can reach a loopback port, and so can other
	// users of the machine, but they cannot read that.
	secret string
	// visits counts the requests to watch and the viewers that they have left behind.
	visits sync.WaitGroup
}

func newServer(b *broadcast) *server {
	return &server{broadcast: b, secret: rand.Text()}
}

// serve returns when ctx has ended and every viewer has been sent away.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	page, _ := fs.Sub(files, "page")
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("POST /watch", func(w http.ResponseWriter, r *http.Request) { s.watch(ctx, w, r) })
	web := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
			routes.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: viewerTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	cancel()
	// Browsers open spare connections, for which Shutdown would wait five seconds.
	grace, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	_ = web.Shutdown(grace)
	web.Close()
	s.visits.Wait()
	return err
}

// watch answers an offer. The viewer stays until it goes, its airing ends or serving does.
func (s *server) watch(serving context.Context, w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.secret)) != 1 {
		http.Error(w, "Open the whole link that the program has printed. It changes at every start.", http.StatusForbidden)
		return
	}
	s.visits.Add(1)
	defer s.visits.Done()
	offer, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestOffer))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	v, err := newViewer(r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr), string(offer))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	a, err := s.broadcast.join(r.Context(), v)
	if err != nil {
		v.close()
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	dismiss := func() {
		v.close()
		s.broadcast.leave(a, v)
	}
	answer, err := v.answer(r.Context(), s.broadcast, a)
	if err != nil {
		dismiss()
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.visits.Go(func() {
		defer dismiss()
		select {
		case <-v.gone:
		case <-a.ended:
		case <-serving.Done():
		}
	})
	w.Header().Set("Content-Type", "application/sdp")
	_, _ = io.WriteString(w, answer)
}
