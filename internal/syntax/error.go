package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/gofilter/gofilter/internal/secret"
)

// Place is a position in a graph string. The zero Place is nowhere.
type Place struct {
	Graph  string
	Offset int // in bytes
}

// Error is a fault in a graph. Its text shows the place with a caret.
type Error struct {
	At  Place
	Err error
}

// Errorf returns an *Error at the place.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Errorf(format, args...)}
}

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	if e.At.Graph == "" {
		return e.Err.Error()
	}
	shown := e.Discreet()
	before, after := shown.At.surroundings()
	indent := strings.Repeat(" ", utf8.RuneCountInString(before))
	return fmt.Sprintf("%v\n    %s%s\n    %s^", shown.Err, before, after, indent)
}

// Discreet returns the error without the secrets of the graph's URLs, of which it may quote any piece.
func (e *Error) Discreet() *Error {
	var known secret.Known
	known.AddText(e.At.Graph)
	graph, offset := secret.TextAt(e.At.Graph, e.At.Offset)
	if graph == e.At.Graph {
		return e
	}
	return &Error{Place{graph, offset}, secret.Error(e.Err, known.Hide)}
}

// surroundings returns as much of the place's line as fits a terminal.
func (p Place) surroundings() (before, after string) {
	const maxBefore, maxAfter = 56, 40
	before, after = p.Graph[:p.Offset], p.Graph[p.Offset:]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	if runes := []rune(before); len(runes) > maxBefore {
		before = "..." + string(runes[len(runes)-maxBefore:])
	}
	if runes := []rune(after); len(runes) > maxAfter {
		after = string(runes[:maxAfter]) + "..."
	}
	return strings.ReplaceAll(before, "\t", " "), after
}

// Suggest returns `; did you mean "name"?` with the valid name nearest to typed, or "" if none is near.
func Suggest(typed string, valid []string) string {
	const maxNameLength = 64
	if len(typed) > maxNameLength {
		return ""
	}
	nearest, limit := "", 2+len(typed)/3
	for _, name := range valid {
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
		if swapsNeighbors(typed, name) {
			distance = 1
		}
		if name != typed && distance < limit {
			nearest, limit = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

// swapsNeighbors finds the commonest slip, which an edit distance counts as two.
func swapsNeighbors(typed, name string) bool {
	for i := 0; i+1 < len(typed) && len(typed) == len(name); i++ {
		if typed[i] != name[i] {
			return typed[i] == name[i+1] && typed[i+1] == name[i] && typed[i+2:] == name[i+2:]
		}
	}
	return false
}
