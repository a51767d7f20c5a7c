package syntax

import "strings"

const spaces = " \n\t\r"

// scanner reads the graph string, or a token of it that is to be read a second time.
type scanner struct {
	graph string
	text  string
	// origins holds the offset in graph of each byte of text, and then of its end.
	origins []int
	next    int
}

func newScanner(graph string) *scanner {
	origins := make([]int, len(graph)+1)
	for i := range origins {
		origins[i] = i
	}
	return &scanner{graph: graph, text: graph, origins: origins}
}

func (s *scanner) done() bool   { return s.next == len(s.text) }
func (s *scanner) rest() string { return s.text[s.next:] }
func (s *scanner) here() Place  { return Place{s.graph, s.origins[s.next]} }
func (s *scanner) word() Word   { return Word{s.rest(), s.here()} }

func (s *scanner) skipSpace() { s.next = len(s.text) - len(strings.TrimLeft(s.rest(), spaces)) }

func (s *scanner) accept(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.next += len(prefix)
	}
	return found
}

// token reads up to the first unprotected delimiter, and takes off one level of quotes and escapes.
func (s *scanner) token(delimiters string) *scanner {
	var text []byte
	var origins []int
	s.skipSpace()
	kept, quoted := 0, false // kept is the length without trailing unprotected spaces
	for ; !s.done(); s.next++ {
		char := s.text[s.next]
		if !quoted && strings.IndexByte(delimiters, char) >= 0 {
			break
		}
		if char == '\'' {
			if quoted {
				kept = len(text)
			}
			quoted = !quoted
			continue
		}
		escaped := !quoted && char == '\\' && s.next+1 < len(s.text)
		if escaped {
			s.next++
		}
		text, origins = append(text, s.text[s.next]), append(origins, s.origins[s.next])
		if escaped || strings.IndexByte(spaces, char) < 0 {
			kept = len(text)
		}
	}
	return &scanner{graph: s.graph, text: string(text[:kept]), origins: append(origins[:kept], s.origins[s.next])}
}

// key reads "name=", or nothing if that is not what comes next.
func (s *scanner) key() (Word, bool) {
	start := s.next
	s.skipSpace()
	key := s.word()
	key.Text = strings.TrimSuffix(key.Text, strings.TrimLeftFunc(key.Text, isKeyRune))
	s.next += len(key.Text)
	if s.skipSpace(); s.accept("=") {
		return key, true
	}
	s.next = start
	return Word{}, false
}

func isKeyRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("-_/.", r)
}

// IsKey reports whether text can be written as the name of an option.
func IsKey(text string) bool { return text != "" && strings.TrimLeftFunc(text, isKeyRune) == "" }
