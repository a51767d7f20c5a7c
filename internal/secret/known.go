package secret

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Known holds the secrets of one job, so that they are also hidden where libav or a server quotes one outside
// its URL. The zero Known hides by position alone. It is filled first, and is then safe for concurrent use.
type Known struct {
	// urls are as the user gave them, and values the secrets, longest first.
	urls, values []string
}

// secretOption matches the options of libav's that let their holder in.
var secretOption = regexp.MustCompile(`passphrase|password|secret|token|auth|cookie|^headers$|streamid|rtmp_(playpath|conn|subscribe)|` +
	`(crypt\w*|^hls_enc|^audible|^audible_fixed|^)_?key$|activation_bytes|srtp_\w+_params`)

// IsOption reports whether the value of one of libav's options is a secret.
func IsOption(name string) bool { return secretOption.MatchString(name) }

// AddURL takes the secrets of a text that is one URL.
func (k *Known) AddURL(text string) {
	if spans := find(text, true); len(spans) > 0 {
		k.urls = append(k.urls, text)
		k.add(text, spans)
	}
}

// AddText takes those of the URLs in a text, such as a graph string.
func (k *Known) AddText(text string) { k.add(text, find(text, false)) }

// AddOptions takes the values of the secret options, and the URLs in the others.
func (k *Known) AddOptions(options map[string]string) {
	for name, value := range options {
		k.addOption(name, value)
	}
}

func (k *Known) addOption(name, value string) {
	if !IsOption(name) {
		k.AddText(value)
		return
	}
	k.addValue(value)
	for line := range strings.Lines(value) {
		k.addValue(strings.TrimSpace(line))
	}
}

func (k *Known) add(text string, spans []span) {
	unescaped := strings.NewReplacer(`\`, "", "'", "")
	for _, s := range spans {
		value := text[s.start:s.end]
		// Most values of a query are settings, and to hide each 1 and each "listener" would garble the messages.
		if isQuery := s.start > 0 && text[s.start-1] == '='; isQuery && isSetting(value) {
			continue
		}
		k.addValue(value)
		// A graph or a protocol takes such a value apart.
		for _, part := range strings.FieldsFunc(unescaped.Replace(value), func(r rune) bool { return strings.ContainsRune(":,;=/|@ ", r) }) {
			if isUser := s.end < len(text) && text[s.end] == '@'; isUser || !isSetting(part) {
				k.addValue(part)
			}
		}
	}
}

var setting = regexp.MustCompile(`^(-?\d{1,3}|\d*000|true|false|caller|listener|rendezvous|live|file|tcp|udp|.)$`)

func isSetting(value string) bool { return setting.MatchString(value) }

func (k *Known) addValue(value string) {
	const most = 256 // the rest are still hidden where they stand
	if len(k.values) >= most {
		return
	}
	decoded, _ := url.QueryUnescape(value)
	for _, form := range []string{value, decoded} {
		if form != "" && form != Mask && !slices.Contains(k.values, form) {
			k.values = append(k.values, form)
		}
	}
	slices.SortStableFunc(k.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// bareQuery finds that of a relative URL, as in a playlist or a request.
var bareQuery = regexp.MustCompile(`\?\w[^\s'"]*[^\s'":,;)]`)

// Hide is for text from libav, a server or a parser, which may quote any piece of what it was given.
func (k Known) Hide(text string) string {
	text = bareQuery.ReplaceAllStringFunc(k.HideURLs(text), func(query string) string { return mask(query, inURL("", query)) })
	for _, value := range k.values {
		text = hideWord(text, value)
	}
	return text
}

// HideURLs is for our own words, which a password such as "cannot" must not garble, and so give away.
func (k Known) HideURLs(text string) string {
	for _, known := range k.urls {
		text = strings.ReplaceAll(text, known, URL(known))
	}
	return Text(text)
}

// hideWord hides a short value only where it stands alone.
func hideWord(text, value string) string {
	const unmistakable = 8
	if len(value) >= unmistakable {
		return strings.ReplaceAll(text, value, Mask)
	}
	var spans []span
	for from := 0; ; {
		offset := strings.Index(text[from:], value)
		if offset < 0 {
			return mask(text, spans)
		}
		s := span{from + offset, from + offset + len(value)}
		before, _ := utf8.DecodeLastRuneInString(text[:s.start])
		after, _ := utf8.DecodeRuneInString(text[s.end:])
		if !isWordly(before) && !isWordly(after) {
			spans = append(spans, s)
		}
		from = s.end
	}
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Error returns an error like err whose text has been through hide. errors.Is and errors.As see through it,
// but errors.Unwrap does not.
func Error(err error, hide func(string) string) error {
	if err == nil || hide(err.Error()) == err.Error() {
		return err
	}
	return &hidden{hide(err.Error()), func() error { return err }}
}

// hidden keeps its cause in a function, where no verb of package fmt can print it.
type hidden struct {
	text  string
	cause func() error
}

func (h *hidden) Error() string { return h.text }

func (h *hidden) Is(target error) bool { return errors.Is(h.cause(), target) }

func (h *hidden) As(target any) bool { return errors.As(h.cause(), target) }
