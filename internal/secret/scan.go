package secret

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// lookBack bounds the search for what stands before a slash or an equals sign.
const lookBack = 256

// escapes may stand around the colon or the equals sign, in a graph string.
const escapes = `'\`

func places(text string, char byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			offset := strings.IndexByte(text[from:], char)
			if from += offset; offset < 0 || !yield(from) {
				return
			}
		}
	}
}

// lastWord returns the letters, digits and further characters at the end of a text, and what precedes them.
func lastWord(text, further string) (before, word string) {
	before = strings.TrimRightFunc(text, func(r rune) bool { return r < 0x80 && isWordly(r) || strings.ContainsRune(further, r) })
	return before, text[len(before):]
}

// networkSchemes are known even where the cleaning of a path has taken one of their slashes.
var networkSchemes = []string{"http", "https", "rtmp", "rtmps", "rtsp", "rtsps", "ftp", "sftp", "srt"}

// schemeAt returns the scheme that a slash follows, if any, and where the rest of its URL starts.
func schemeAt(text string, slash int) (scheme string, start int) {
	before, found := strings.CutSuffix(strings.TrimRight(text[max(slash-lookBack, 0):slash], escapes), ":")
	if !found {
		return "", 0
	}
	switch _, scheme = lastWord(strings.TrimRight(before, escapes), "+.-"); {
	case strings.HasPrefix(text[slash:], "//"):
		return scheme, slash + len("//")
	case slices.Contains(networkSchemes, scheme):
		return scheme, slash + len("/")
	}
	return "", 0
}

var secretName = regexp.MustCompile(`(?i)(^|_)(passphrase|passw(or)?d|pwd|((en|de)crypt\w*|hls_enc|audible\w*)_key|` +
	`cryptokey|activation_bytes|streamid|rtmp_playpath|cookies)$`)

// namedSecrets finds those among other options, and in the path with which some cameras take their password.
func namedSecrets(text string) (spans []span) {
	end := 0
	for equals := range places(text, '=') {
		before, name := lastWord(strings.TrimRight(text[max(equals-lookBack, 0):equals], escapes), "_")
		if equals < end || len(name) < len("pwd") || strings.HasSuffix(before, "/") || !secretName.MatchString(name) {
			continue
		}
		start := len(text) - len(strings.TrimLeft(text[equals+1:], escapes))
		if end = start + strings.IndexAny(text[start:], " \t\r\n:&,;|\"]"+escapes); end < start {
			end = len(text)
		}
		spans = append(spans, span{start, end})
	}
	return spans
}
