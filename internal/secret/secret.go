// Package secret keeps passwords, tokens and stream keys out of text. It goes by where they stand, and not by
// their names or lengths: the user part of a URL, the values of its query, and the key of an RTMP stream.
package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "..."

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// URL hides the secrets of a text that is one URL and nothing else, whatever characters they hold.
func URL(url string) string { return mask(url, find(url, true)) }

// Text hides the secrets of each URL in a text.
func Text(text string) string { return mask(text, find(text, false)) }

// TextAt is Text, and also returns where an offset has moved to.
func TextAt(text string, offset int) (string, int) {
	spans, moved := find(text, false), offset
	for _, s := range spans {
		if s.end <= offset {
			moved += len(Mask) - (s.end - s.start)
		} else if s.start < offset {
			moved -= offset - s.start
		}
	}
	return mask(text, spans), moved
}

func mask(text string, spans []span) string {
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		masked.WriteString(text[done:s.start] + Mask)
		done = s.end
	}
	return masked.String() + text[done:]
}

// find returns the secrets in order. With whole, a URL goes on to the end of the text. It takes time in step
// with the length of the text, which may be a stranger's.
func find(text string, whole bool) []span {
	spans := namedSecrets(text)
	budget := 1<<20 + 4*len(text)
	for slash := range places(text, '/') {
		scheme, start := schemeAt(text, slash)
		if scheme == "" {
			continue
		}
		end := len(text)
		if !whole {
			before := text[max(slash-lookBack, 0):slash]
			end = start + urlLength(before[:strings.LastIndex(before, scheme)], text[start:])
		}
		if budget -= end - start + lookBack; budget < 0 {
			return merged(append(spans, span{start, len(text)}))
		}
		for _, s := range inURL(strings.ToLower(scheme), text[start:end]) {
			spans = append(spans, span{start + s.start, start + s.end})
		}
	}
	return merged(spans)
}

func merged(spans []span) (apart []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.start <= apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else if s.end > s.start {
			apart = append(apart, s)
		}
	}
	return apart
}

// urlLength says how much of the text after a scheme belongs to its URL: up to a space, or to the end of the
// quotes that it stands in. The punctuation of a sentence is left out.
func urlLength(before, rest string) int {
	end := len(rest)
	if space := strings.IndexAny(rest, " \t\r\n"); space >= 0 {
		end = space
	}
	word := before[strings.LastIndexAny(before, " \t\r\n")+1:]
	if quote := strings.LastIndexAny(word, `'"`); quote >= 0 {
		// Only a password has spaces, so the quote closes soon after the first.
		line, _, _ := strings.Cut(rest[:min(end+lookBack, len(rest))], "\n")
		if closing := closingQuote(line, word[quote]); closing >= 0 {
			return closing
		}
	}
	if strings.HasSuffix(strings.TrimRight(rest[:end], ":,;)"), Mask) {
		return len(strings.TrimRight(rest[:end], ":,;)"))
	}
	return len(strings.TrimRight(rest[:end], ".:,;)"))
}

// closingQuote passes over a quote in the middle of a word, which may be part of a password.
func closingQuote(line string, quote byte) int {
	for i := range len(line) {
		if line[i] == quote && (i+1 == len(line) || strings.IndexByte(` .:,;)[]'\`, line[i+1]) >= 0) {
			return i
		}
	}
	return -1
}

// inURL returns the secrets in what follows "scheme://".
func inURL(scheme, rest string) (spans []span) {
	if scheme == "file" {
		return nil
	}
	for _, at := range userEnds(rest) {
		spans = append(spans, span{0, max(at, 0)})
		spans = append(spans, behindUser(scheme, rest, at+1)...)
	}
	return merged(spans)
}

// behindUser returns the stream key and the values of the query, of a URL whose host starts at that place.
func behindUser(scheme, rest string, host int) (spans []span) {
	query := len(rest)
	if mark := strings.IndexAny(rest[host:], "?#"); mark >= 0 {
		query = host + mark
	}
	if slash := strings.IndexByte(rest[host:query], '/'); slash >= 0 && strings.Contains(scheme, "rtmp") {
		// The first of several parts is the application.
		key := host + slash + 1
		key += strings.IndexByte(rest[key:query], '/') + 1
		spans = append(spans, span{key, query})
	}
	for start := query + 1; start < len(rest); {
		pair, _, _ := strings.Cut(rest[start:], "&")
		value := 0
		if name := parameterName.FindString(pair); len(name) < len(strings.TrimRight(pair, "=")) || strings.Count(pair, "=") == 1 && len(name) < maxNameLength {
			value = len(name)
		}
		spans = append(spans, span{start + value, start + len(pair)})
		start += len(pair) + 1
	}
	return spans
}

// maxNameLength tells a name with an empty value from a token that ends in base64's padding.
const maxNameLength = 12

var (
	parameterName = regexp.MustCompile(`^[\w.\[\]-]+\\*=`)
	hostAndPort   = regexp.MustCompile(`^(\[[^\]]*\]|[^:@]*)(['\\]*:['\\]*\d*)?$`)
)

// userEnds returns where the @ behind the user part may be, with -1 for none. People type passwords with @, /
// and ? in them, so there can be two readings, and both are hidden.
func userEnds(rest string) []int {
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	at, last := strings.LastIndexByte(authority, '@'), strings.LastIndexByte(rest, '@')
	host := authority[at+1:]
	switch {
	case !hostAndPort.MatchString(host):
		return []int{last}
	case strings.Contains(authority[:at+1], ":"), strings.Contains(host, ":") && !strings.ContainsAny(host, ".["):
		return []int{at, last}
	}
	return []int{at}
}
