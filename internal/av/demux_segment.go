package av

import (
	"maps"
	"slices"
	"strings"
)

// request is one attempt to open a segment of a playlist.
type request struct {
	url, offset string
	// playlist is its number in HLS, and empty in DASH.
	playlist string
	failed   bool
	cause    error
}

// segments finds those that HLS and DASH pass over. A failure alone is no loss: HLS asks ahead and then asks
// again, and DASH finds its end by asking for one too many. It is a loss once another has taken its place.
type segments struct {
	lose func(error)
	// current is the request whose outcome may yet be told.
	current *request
	// owed has the first request of each playlist that has failed since one succeeded.
	owed map[string]*request
	// beyondEnd is the latest failure in DASH after which nothing was read.
	beyondEnd   *request
	failureLine int64
}

const dashPlaylist = ""

func newSegments(lose func(error)) segments { return segments{lose: lose, owed: map[string]*request{}} }

func (s *segments) hearRequest(line string, lineNumber int64) {
	s.settle()
	parts := requestLine.FindStringSubmatch(line)
	if parts == nil {
		return
	}
	s.current = &request{url: parts[1], offset: parts[2], playlist: parts[3]}
	// DASH does not name the stream. It goes to the next segment of the same one without a line in between.
	if owed := s.owed[dashPlaylist]; owed != nil && lineNumber != s.failureLine+1 {
		s.beyondEnd = owed
		delete(s.owed, dashPlaylist)
	}
}

func (s *segments) hearFailure(lineNumber int64) {
	if s.current != nil {
		s.current.failed, s.failureLine = true, lineNumber
	}
}

func (s *segments) isRequesting() bool { return s.current != nil }

// explain keeps why a URL could not be opened, and reports whether that is the segment that was asked for.
func (s *segments) explain(url string, cause error) bool {
	if s.current == nil || !strings.HasSuffix(url, s.current.url) { // it may have "crypto+" before it
		return false
	}
	s.current.failed, s.current.cause = true, cause
	return true
}

// settle takes the current request for a success, unless it has been heard to fail.
func (s *segments) settle() {
	r := s.current
	if s.current = nil; r == nil {
		return
	}
	switch owed := s.owed[r.playlist]; {
	case owed == nil && r.failed:
		s.owed[r.playlist] = r
	case owed != nil && !r.failed:
		delete(s.owed, r.playlist)
		if r.url != owed.url || r.offset != owed.offset {
			s.lose(missing(owed.url, owed.cause))
		}
	}
}

// mayHaveEnded reports whether DASH has asked for a segment in vain, and found none after it. The errors that
// follow are no damage: either all has been read, or end finds the loss.
func (s *segments) mayHaveEnded() bool { return s.owed[dashPlaylist] != nil || s.beyondEnd != nil }

// end is called when the input has ended, with whether that was earlier than it declared.
func (s *segments) end(early bool) {
	for _, playlist := range slices.Sorted(maps.Keys(s.owed)) {
		if owed := s.owed[playlist]; playlist != dashPlaylist || early {
			s.lose(missing(owed.url, owed.cause))
		}
	}
	if early && s.beyondEnd != nil {
		s.lose(missing(s.beyondEnd.url, nil))
	}
	s.forget()
}

// forget is for a seek, after which whatever is needed is asked for again.
func (s *segments) forget() {
	clear(s.owed)
	s.beyondEnd = nil
}
