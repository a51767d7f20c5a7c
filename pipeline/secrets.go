package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// secretOptions are those options of protocols, also in the query of a URL, that let their holder in.
var secretOptions = []string{"passphrase", "streamid", "srt_streamid", "rtmp_playpath", "password", "secret", "token", "key"}

// secretsOf returns the password, the stream key and the like of a URL and its options.
func secretsOf(url string, options Options) []string {
	scheme, rest, isURL := strings.Cut(url, "://")
	if !isURL || scheme == "file" {
		return nil
	}
	rest, query, _ := strings.Cut(rest, "?")
	host, path, _ := strings.Cut(rest, "/")
	var secrets []string
	if at := strings.LastIndex(host, "@"); at >= 0 {
		_, password, _ := strings.Cut(host[:at], ":")
		secrets = append(secrets, password)
	}
	if slash := strings.LastIndex(path, "/"); slash >= 0 && strings.HasPrefix(scheme, "rtmp") {
		secrets = append(secrets, path[slash+1:])
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); slices.Contains(secretOptions, name) {
			secrets = append(secrets, value)
		}
	}
	for _, name := range secretOptions {
		secrets = append(secrets, options[name])
	}
	const shortest = 6 // to hide less would only garble the message
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortest })
}

// outputName is what messages call the URL of an output.
func outputName(url string) string {
	switch url {
	case "":
		return "the application's output"
	case "-":
		return "standard output"
	}
	return withoutSecrets(url)
}

func withoutSecrets(url string) string {
	for _, secret := range secretsOf(url, nil) {
		url = strings.ReplaceAll(url, secret, "...")
	}
	return url
}

func writeFailure(url string, err error) error {
	return fmt.Errorf("cannot write %s: %w", outputName(url), err)
}
