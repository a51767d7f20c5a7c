package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// lacking matches the driver's own word that the card has no such engine, or that the engine has no such
// codec or mode. A missing library, an old driver or a full card says something else.
var lacking = regexp.MustCompile(`unsupported device \(2\)|no encode device \(1\)|(Codec|10 bit encode|Lossless encoding) not supported|` +
	`Hardware is lacking required capabilities`)

// withoutNVENC matches cards that have no encoder, and whose machines often lack the library that would say so.
var withoutNVENC = regexp.MustCompile(`\b(A100|H100|H200)\b`)

// probe has ffmpeg use an engine, so that no fault of gofilter's can cause a skip. It returns what the card lacks.
func probe(env []string, command string, values ...string) (lack string, err error) {
	ffmpeg := exec.Command("ffmpeg", testmedia.Words("-v warning -nostdin "+command+" -frames:v 1 -f null -", values...)...)
	ffmpeg.Env = env
	messages, err := ffmpeg.CombinedOutput()
	if lack = string(lacking.Find(messages)); lack == "" && err != nil {
		return "", fmt.Errorf("%v: %w\n%s", ffmpeg, err, messages)
	}
	return lack, nil
}

func probeNVENC(env []string, encoding string) (lack string, err error) {
	return probe(env, "-f lavfi -i color=size=256x256 "+encoding)
}

func lackOfNVENC(t *testing.T, encoding string) string {
	t.Helper()
	lack, err := probeNVENC(os.Environ(), encoding)
	if err != nil && withoutNVENC.MatchString(cardName(t)) {
		return "it has no NVENC engine"
	}
	require.NoError(t, err, "NVENC does not work, although the driver does not say that the card lacks it")
	return lack
}

func requireNVENC(t *testing.T, encoding string) {
	t.Helper()
	if lack := lackOfNVENC(t, encoding); lack != "" {
		t.Skipf("this card cannot do %s: %s", encoding, lack)
	}
}

func requireNVDEC(t *testing.T, clip string) {
	t.Helper()
	lack, err := probe(os.Environ(), "-hwaccel cuda -i %s", clip)
	require.NoError(t, err)
	if lack != "" {
		t.Skipf("this card cannot decode the clip: %s", lack)
	}
}

func TestOnlyALackOfNVENCIsExcused(t *testing.T) {
	testenv.RequireSimulator(t)
	lack, err := probeNVENC(testenv.Env(testenv.NoNVENC), h264NVENC)
	require.NoError(t, err)
	assert.NotEmpty(t, lack)
	for name, env := range map[string][]string{
		"old driver": testenv.Env(testenv.OldDriver), "no driver": testenv.EnvWithoutDriver(),
		"no session": testenv.Env(testenv.Fail("nvEncOpenEncodeSessionEx", 0)), "no picture": testenv.Env(testenv.Fail("nvEncEncodePicture", 0)),
	} {
		_, err := probeNVENC(env, h264NVENC)
		assert.Error(t, err, name)
	}
}
