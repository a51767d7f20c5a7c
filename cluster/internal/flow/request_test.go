package flow

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

func TestAJobWithASecretIsNotSubmitted(t *testing.T) {
	for _, command := range []string{
		"-i https://me:hunter22@example.com/in.mp4 out.mp4",
		"-i in.mp4 rtmp://example.com/live/hunter22",
		"-decryption_key hunter22 -i in.mp4 out.mp4",
		"-i in.mp4 -hls_enc 1 -hls_enc_key hunter22 out.m3u8",
		"-i in.mp4 -hls_segment_filename https://example.com/%d.ts?token=hunter22 out.m3u8",
		"-i in.mp4 -map 0 -f tee [hls_enc=1:hls_enc_key=hunter22]out.m3u8",
		"-i in.mp4 -filter_complex movie=https\\\\://me\\\\:hunter22@example.com/logo.png,overlay out.mp4",
	} {
		_, err := Submit(t.Context(), nil, "", requestOf(t, command)) // with no client, it cannot have been sent
		require.ErrorContains(t, err, "history", command)
		assert.NotContains(t, err.Error(), "hunter22")
	}
}

func TestWhatAJobMayName(t *testing.T) {
	for command, want := range map[string]string{
		"-i in.mp4 -metadata author=me@example.com -metadata comment=https://example.com/a out.mp4": "",
		"-i ./a/../12:30.mp4 -f null -":                   "",
		"-f lavfi -i color=red:d=1 -async 1 a/%d.png":     "",
		"-i in.mp4 -map 0 -f tee a.mkv|[f=mpegts]b/c.ts":  "",
		"-i in.mp4 -map 0 -f tee a.mkv|[f=mpegts]../c.ts": "inside the store",
		"-i - out.mp4":                                       "a pipe or a URL",
		"-i in.mp4 -f mpegts pipe:1":                         "a pipe or a URL",
		"-i file:in.mp4 out.mp4":                             "a pipe or a URL",
		"-i https://example.com/in.mp4 out.mp4":              "a pipe or a URL",
		"-i s3://bucket/in.mp4 out.mp4":                      "a pipe or a URL",
		"-i .gofilter/job/plan.json out.mp4":                 "its own files",
		"-i in.mp4 -c:v libx264 -pass 2 -b:v 1M -an out.mp4": "-pass",
	} {
		if err := requestOf(t, command).Check(); want == "" {
			assert.NoError(t, err, command)
		} else {
			assert.ErrorContains(t, err, want, command)
		}
	}
	request := requestOf(t, "-i in.mp4 out.mp4")
	request.Job.Inputs[0].PerStream = []pipeline.InputStreamSettings{{Filters: []graph.Filter{graph.Use("frei0r")}}}
	assert.ErrorContains(t, request.Check(), "belongs in a graph")
}

func TestWhichJobsNeedAGPU(t *testing.T) {
	for options, want := range map[string]bool{
		"-c:v h264": false, "--device cpu": false, "--device cuda": true, "-c:v hevc_nvenc": true, "-c:v:0 h264_vaapi": true,
	} {
		assert.Equal(t, want, requestOf(t, "-i in.mp4 "+options+" out.mp4").NeedsGPU(), options)
	}
}

func TestAStoreThatQuotesACredentialCannotPutItInTheHistory(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("list-type"):
			fmt.Fprint(w, "<ListBucketResult/>")
		case r.Method == http.MethodHead && r.URL.Path == "/media/in.mkv":
			w.Header().Set("Content-Length", "100")
		case r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<Error><Code>Denied</Code><Message>%s %s</Message></Error>", r.Header.Get("X-Amz-Security-Token"), r.Header.Get("Authorization"))
		}
	}))
	defer server.Close()
	clustertest.SetCredentials(t)
	t.Setenv("AWS_SESSION_TOKEN", "hunter22")
	r := newSerialRig(t)
	var err error
	r.worker.Store, err = store.Open(t.Context(), clustertest.BucketAt(server.URL))
	require.NoError(t, err)
	defer r.worker.Store.Close()

	_, err = r.run("-i in.mkv out.wav")
	recorded := temporal.GetDefaultFailureConverter().ErrorToFailure(err).String()
	assert.Contains(t, recorded, "Credential=...")
	assert.NotContains(t, recorded, clustertest.AccessKey)
	assert.NotContains(t, recorded, "hunter22")
	assert.Equal(t, maxAttempts, r.started[cutActivity], "a store may come back")
}
