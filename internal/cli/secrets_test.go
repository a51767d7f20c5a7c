package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// secretURLs have zq where a secret stands. HOST stands for an address that refuses.
var secretURLs = []string{
	"http://zq:zq@HOST/a.ts",
	"http://zqtoken@HOST/a.ts?X-Amz-Signature=zq%2Fzq&k=zq",
	"https://user:zq/zq@zq@HOST/a.ts?zqzq",
	"async:http://user:zq,zq;zq@HOST/a.ts",
	"ftp://user:zq@HOST/a.ts",
	"rtmp://HOST/live/zq-zq?auth=zq",
	"rtmps://HOST/live/zq",
	"rtsp://admin:zq@HOST/camera?token=zq",
	"srt://HOST?connect_timeout=50&passphrase=zqzqzqzqzqzq&streamid=#!::u=zq,r=zq",
	"nosuch://user:zq@HOST/a.ts?key=zq",
}

func (i *invocation) tellsNoSecret() {
	i.t.Helper()
	i.status()
	printed := i.stdout.String() + i.stderr.String()
	assert.NotEmpty(i.t, printed, i.Args[1:])
	assert.NotContains(i.t, printed, "zq", i.Args[1:])
}

func TestNoSecretIsPrintedWhereverAURLStands(t *testing.T) {
	clip := makeClip(t)
	for i, url := range secretURLs {
		t.Run(url, func(t *testing.T) {
			t.Parallel()
			host := loopback.Refusing(t)
			url := strings.Replace(url, "HOST", host, 1)
			lists := map[string]string{
				"list.txt": "file '" + url + "'\n", "graph.txt": "movie=" + graph.Quote(url),
				"list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-SESSION-KEY:URI=\"k?token=zq\"\n#EXT-X-SESSION-KEY:URI=\"k?zqzq\"\n#EXTINF:1,\n" + url + "\n#EXT-X-ENDLIST\n",
				"key.m3u8":  "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-KEY:METHOD=AES-128,URI=\"" + url + "\"\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n",
			}
			const open = "-protocol_whitelist file,http,https,tls,tcp,ftp,rtmp,rtmps,srt,async,crypto "
			for j, job := range []string{
				"-i URL o.mp4", "-f lavfi -i movie=QUOTED o.mp4", "-i concat:CLIP|URL o.mp4", "-i cache:URL o.mp4",
				open + "-safe 0 -f concat -i list.txt o.mp4", "-f concat -i list.txt o.mp4", open + "-i list.m3u8 o.mp4", open + "-i key.m3u8 o.mp4",
				"-i CLIP -f mpegts URL", "-i CLIP -f hls URL", "-i CLIP -hls_segment_filename URL%d.ts o.m3u8", "-i CLIP -f mpegts tee:o.ts|URL",
				"-i CLIP -map 0 -c copy -f tee [f=mpegts]URL|o.ts", "-i CLIP -map 0 -c copy -f tee [f=mpegts:use_fifo=1:onfail=ignore]URL|o.ts",
				"-i CLIP -map 0 -c copy -f tee [f=mpegts|URL", "-i CLIP -map 0 -c copy -f fifo -fifo_format mpegts URL",
				"-filter_complex movie=QUOTED o.mp4", "-filter_complex movie=URL o.mp4", "-filter_complex_script graph.txt o.mp4",
				"-filter_complex movie=QUOTED,nosuch o.mp4", "-i CLIP -vf subtitles=QUOTED o.mp4", "-i CLIP -vf band_hash=stats_file=QUOTED o.mp4",
				"--explain -i CLIP -f mpegts URL", "--explain=json -i CLIP -map 0 -c copy -f tee [f=mpegts]URL|o.ts",
				"--confine -i URL o.mp4", "--confine -filter_complex movie=QUOTED o.mp4",
				"URL", "-vf hflip -i URL o.mp4", "-i CLIP -re URL", "-i CLIP -t URL o.mp4", "-i CLIP -progress URL o.mp4", "-i CLIP -map URL o.mp4",
				"--allow-protocols URL -i CLIP o.mp4", "--allow-filters URL -i CLIP -vf hflip o.mp4", "-i CLIP -force_key_frames URL o.mp4",
				"-i CLIP -f URL", "-i CLIP -f URL o.mp4", "-i CLIP -c:v URL o.mp4", "-i CLIP -g URL o.mp4", "-http_proxy URL -i http://HOST/a.ts o.mp4",
			} {
				if (i+j)%4 != 0 && !testenv.IsLong() {
					continue
				}
				run := gofilter(t, "-v trace --device cpu").beside(lists)
				for word := range strings.FieldsSeq(job) {
					run.Args = append(run.Args, strings.NewReplacer("URL", url, "QUOTED", graph.Quote(url), "CLIP", clip, "HOST", host).Replace(word))
				}
				run.tellsNoSecret()
			}
		})
	}
}

func TestNoSecretIsPrintedThatAServerOrAnOptionGives(t *testing.T) {
	clip, host := makeClip(t), loopback.Refusing(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "http://user:zq@"+host+"/a.ts?signature=zq", http.StatusFound)
		case "/list.m3u8":
			fmt.Fprint(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nclip.mp4?token=zq\n#EXTINF:1,\ngone.ts?token=zq\n#EXT-X-ENDLIST\n")
		case "/faulty.mpd":
			fmt.Fprint(w, `<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><BaseURL>a?k=zq&j=zq</BaseURL></Period>`)
		case "/clip.mp4":
			http.ServeFile(w, r, clip)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	signed := strings.Replace(server.URL, "//", "//zq:zq@", 1)
	for _, job := range []string{
		"-i URL/moved o.mp4", "-f dash -i URL/faulty.mpd?key=zq o.mp4",
		"-i URL/list.m3u8?key=zq o.mp4", "-i URL/clip.mp4?key=zq o.mp4", "--explain=dot -i URL/clip.mp4?key=zq o.mp4",
		"--explain -i URL/clip.mp4?key=zq o.mp4", "-i URL/clip.mp4?key=zq -map 0:9 o.mp4", "-headers Authorization:zq -i URL/gone o.mp4",
		"-i URL/clip.mp4 -passphrase zq -f mpegts srt://HOST", "-i URL/clip.mp4 -rtmp_playpath zq -f flv rtmp://HOST/live",
		"-f lavfi -i movie=gone.mp4:format_opts=decryption_key=zq o.mp4", "-i URL/clip.mp4 -f segment -segment_format_options encryption_key=zq o%d.mp4",
		"-i URL/clip.mp4 a.mkv|[f=mpegts:passphrase=zq]srt://HOST", "-i http:/u:zq@HOST/a.ts o.mp4",
		"-i URL/clip.mp4 -encryption_scheme cenc-aes-ctr -encryption_key zq o.mp4", "-decryption_key zq -i URL/clip.mp4 o.mp4",
	} {
		run := gofilter(t, "-v trace --device cpu")
		run.Args = append(run.Args, strings.Fields(strings.NewReplacer("URL", signed, "HOST", host).Replace(job))...)
		run.tellsNoSecret()
	}
}
