// Package clustertest has what the module's tests share.
package clustertest

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// Contents lists each frame and each block of samples that ffmpeg decodes from a file, with its time and its hash.
func Contents(t testing.TB, path string) string {
	t.Helper()
	const command = "-copyts -i %s -map 0 -fps_mode passthrough -enc_time_base 1:90000 -flags +bitexact -f framemd5 -"
	return string(testmedia.FFmpeg(t, command, path))
}

// Tree lists the files and the folders under a folder.
func Tree(t testing.TB, folder string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

// The credentials of the tests' S3 servers.
const (
	AccessKey = "GOFILTERTESTACCESSKEY"
	SecretKey = "gofilter-test-secret-key"
)

// SetCredentials gives them to the AWS SDK, and keeps it from looking for any others.
func SetCredentials(t testing.TB) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
}

// BucketAt returns the store for the bucket "media" of a server.
func BucketAt(endpoint string) string {
	return "s3://media?region=us-east-1&use_path_style=true&endpoint=" + endpoint
}
