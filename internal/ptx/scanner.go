package ptx

import (
	"fmt"
	"regexp"
	"strings"
)

// A token is a word, a quoted string or one character of punctuation. Dots do not end a word.
type token struct {
	text string
	line int
}

var lexeme = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"[^"\n]*"|[\w$%.]+|\n|\S`)

func tokenize(text string) (tokens []token) {
	line := 1
	for _, found := range lexeme.FindAllString(text, -1) {
		if found != "\n" && !strings.HasPrefix(found, "//") && !strings.HasPrefix(found, "/*") {
			tokens = append(tokens, token{found, line})
		}
		line += strings.Count(found, "\n")
	}
	return tokens
}

// scanner hands out tokens. It keeps the first error and then has none left, which ends every loop.
type scanner struct {
	tokens []token
	// line is that of the last token taken.
	line int
	err  error
}

func (s *scanner) failf(format string, arguments ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, arguments...))
	}
	s.tokens = nil
}

func (s *scanner) more() bool { return len(s.tokens) > 0 }

func (s *scanner) peek() string {
	if !s.more() {
		return ""
	}
	return s.tokens[0].text
}

func (s *scanner) next() string {
	if !s.more() {
		s.failf("the text ends too soon")
		return ""
	}
	taken := s.tokens[0]
	s.tokens, s.line = s.tokens[1:], taken.line
	return taken.text
}

func (s *scanner) accept(text string) bool {
	found := s.peek() == text
	if found {
		s.next()
	}
	return found
}

func (s *scanner) expect(text string) {
	if found := s.next(); found != text {
		s.failf("expected %q but found %q", text, found)
	}
}

// list reads items between commas, and then the token that ends them.
func (s *scanner) list(end string, item func()) {
	if s.accept(end) {
		return
	}
	for item(); s.accept(","); {
		item()
	}
	s.expect(end)
}

var identifier = regexp.MustCompile(`^([a-zA-Z][\w$]*|[_$%][\w$]+)$`)

func (s *scanner) name() string {
	name := s.next()
	if !identifier.MatchString(name) {
		s.failf("expected a name but found %q", name)
	}
	return name
}
