package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSecretsAreHiddenByWhereTheyStand(t *testing.T) {
	for url, want := range map[string]string{
		"http://u:p@host/a.ts":                               "http://...@host/a.ts",
		"http://token@a.host:80/a@2x.png":                    "http://...@a.host:80/a@2x.png",
		"rtsp://admin:p@ss/word@host/camera":                 "rtsp://...@host/camera",
		"rtsp://admin:12/34@host/camera":                     "rtsp://...@host/camera",
		"https://host/a.mp4?a=1&Signature=x%2Fy&b=":          "https://host/a.mp4?a=...&Signature=...&b=",
		"https://host/a.mp4?dG9rZW4==":                       "https://host/a.mp4?...",
		"rtmp://host/live/key":                               "rtmp://host/live/...",
		"rtmps://host:443/app/a/b?auth=c":                    "rtmps://host:443/app/...?auth=...",
		"srt://[::1]:9000?streamid=#!::u=a,r=b":              "srt://[::1]:9000?streamid=...",
		"async:cache:http://u:p@host/":                       "async:cache:http://...@host/",
		"file:///videos/what?.mp4":                           "file:///videos/what?.mp4",
		"http:/u:p@host/a.ts":                                "http:/...@host/a.ts",
		"rtsp://host/user=admin&password=p&channel=1":        "rtsp://host/user=admin&password=...&channel=1",
		"a.mkv|[f=mpegts:passphrase=0123456789]srt://host:9": "a.mkv|[f=mpegts:passphrase=...]srt://host:9",
		"movie=a.mp4:format_opts=decryption_key=00ff,hflip":  "movie=a.mp4:format_opts=decryption_key=...,hflip",
		"me@home?.mp4":                                       "me@home?.mp4",
		"udp://239.0.0.1:5000":                               "udp://239.0.0.1:5000",
	} {
		assert.Equal(t, want, URL(url))
		for _, sentence := range []string{"Opening '%s' for reading", "cannot read %s: refused", `"%s"`} {
			assert.Equal(t, fmt.Sprintf(sentence, want), Text(fmt.Sprintf(sentence, url)))
			assert.Equal(t, fmt.Sprintf(sentence, want), Text(fmt.Sprintf(sentence, want)), "a second pass changes nothing")
		}
	}
}

func TestAnOffsetFollowsItsText(t *testing.T) {
	const graph = `movie='http\://user\:password@host/a.mp4',hflop`
	hidden, offset := TextAt(graph, strings.Index(graph, "hflop"))
	assert.Equal(t, `movie='http\://...@host/a.mp4',hflop`, hidden)
	assert.Equal(t, "hflop", hidden[offset:])
}

func TestKnownSecretsAreHiddenOutsideTheirURLs(t *testing.T) {
	var known Known
	known.AddURL("rtmp://bob:my pass@host/live/ab?listen=1")
	known.AddOptions(map[string]string{"headers": "X-Key: 7\r\nX-Other: 8\r\n", "crf": "23"})
	for text, want := range map[string]string{
		"Sending play command for 'ab'":                     "Sending play command for '...'",
		"rtmp://bob:my pass@host/live/ab?listen=1: refused": "rtmp://...@host/live/...?listen=...: refused",
		"unable to read stream 1 at crf 23":                 "unable to read stream 1 at crf 23",
		"header X-Other: 8":                                 "header ...",
		`Skip ('#EXT-X-KEY:URI="k?token=abc&n=2"')`:         `Skip ('#EXT-X-KEY:URI="k?token=...&n=..."')`,
	} {
		assert.Equal(t, want, known.Hide(text))
	}
}

func TestAHiddenErrorKeepsItsKindAndLosesItsText(t *testing.T) {
	err := Error(fmt.Errorf("http://u:hunter2@host/: %w", fs.ErrNotExist), Text)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v %v", err, err, err, errors.Unwrap(err)), "hunter2")
}

func TestATextOfCountlessURLsIsHiddenWhole(t *testing.T) {
	for _, piece := range []string{"a://u:zq@h/?k=zq&", "'a://u:zq@h ", ":pwd=zq"} {
		var known Known
		text := strings.Repeat(piece, 1<<20/len(piece))
		known.AddText(text)
		assert.False(t, strings.Contains(known.Hide(text), "zq"), piece) //nolint:testifylint // it would print a megabyte
	}
}

func FuzzAPasswordNeverShows(f *testing.F) {
	for _, around := range []string{"", "@", "/", "?", "#", " ", "'", ":", "://", "%40", "@a/"} {
		f.Add(around)
	}
	f.Fuzz(func(t *testing.T, around string) {
		assert.NotContains(t, URL("http://user:zq"+around+"zq@host/path"), "zq@")
		assert.NotContains(t, URL("http://user:zq"+around+"zq@host/path"), ":zq")
	})
}
