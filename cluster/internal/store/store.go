// Package store holds the files of a cluster, in a shared folder or an S3 bucket.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
)

// The errors of reading, with errors.Is.
var (
	ErrMissing = errors.New("there is no such file in the store")
	ErrChanged = errors.New("it has changed since the job began")
)

// Store is safe for concurrent use.
type Store struct {
	bucket *blob.Bucket
	// Exactly one of these is set.
	folder folder
	client *s3.Client
}

// File is one version of a file.
type File struct {
	Key     string
	Size    int64
	Version string
}

// Open takes the path of a folder, or a URL of package s3blob. The caller closes the Store.
func Open(ctx context.Context, place string) (*Store, error) {
	s := &Store{}
	var err error
	switch scheme, _, isURL := strings.Cut(place, "://"); {
	case !isURL:
		if s.folder, err = folderAt(place); err == nil {
			s.bucket, err = fileblob.OpenBucket(string(s.folder), &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
		}
	case scheme != s3blob.Scheme:
		err = errors.New("it must be the path of a folder, or s3://BUCKET")
	default:
		if s.bucket, err = blob.OpenBucket(ctx, place); err == nil {
			s.bucket.As(&s.client)
			err = s.reach(ctx)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %s", secret.URL(place), s.Hide(ctx, err.Error()))
	}
	return s, nil
}

// reach keeps a worker with the wrong bucket or credentials from taking work.
func (s *Store) reach(ctx context.Context) error {
	_, _, err := s.bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: Reserved + "/"})
	return err
}

// Close leaves the files as they are.
func (s *Store) Close() error { return s.bucket.Close() }

// Hide removes the secrets of URLs from a text, and the store's credentials, which a server may quote in a refusal.
func (s *Store) Hide(ctx context.Context, text string) string {
	if s.client != nil && s.client.Options().Credentials != nil {
		given, _ := s.client.Options().Credentials.Retrieve(ctx) // those that cannot be had were not sent
		for _, value := range []string{given.SessionToken, given.SecretAccessKey, given.AccessKeyID} {
			if value != "" {
				text = strings.ReplaceAll(text, value, secret.Mask)
			}
		}
	}
	return secret.Text(text)
}

func named(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", key, err)
}

func readFailure(key string, err error) error {
	if gcerrors.Code(err) == gcerrors.NotFound {
		err = ErrMissing
	}
	return named(key, err)
}

// Pin returns the present version of a file.
func (s *Store) Pin(ctx context.Context, key string) (File, error) {
	if err := s.folder.check(key); err != nil {
		return File{}, err
	}
	attributes, err := s.bucket.Attributes(ctx, key)
	if err != nil {
		return File{}, readFailure(key, err)
	}
	if s.folder != "" {
		return File{key, attributes.Size, timeVersion(attributes.ModTime)}, nil
	}
	return File{key, attributes.Size, attributes.ETag}, nil
}

// Has reports whether there is a file under a key.
func (s *Store) Has(ctx context.Context, key string) (bool, error) {
	_, err := s.Pin(ctx, key)
	if errors.Is(err, ErrMissing) {
		return false, nil
	}
	return err == nil, err
}

// Same reports whether two keys lead to one file, as they may in a folder that ignores case.
func (s *Store) Same(a, b string) bool { return a == b || s.folder != "" && s.folder.same(a, b) }

// quietly keeps the AWS SDK from logging each response that has no checksum, as no span has.
var quietly = &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}}

// Read returns a span of a file, which is shorter at the end. Each call is one request.
func (s *Store) Read(ctx context.Context, file File, offset, length int64) ([]byte, error) {
	if length = min(length, file.Size-offset); offset < 0 || length <= 0 {
		return nil, nil
	}
	if err := s.folder.check(file.Key); err != nil {
		return nil, err
	}
	reader, err := s.bucket.NewRangeReader(ctx, file.Key, offset, length, quietly)
	if err != nil {
		return nil, readFailure(file.Key, err)
	}
	defer reader.Close()
	version := timeVersion(reader.ModTime())
	if object := (s3.GetObjectOutput{}); reader.As(&object) && object.ETag != nil {
		version = *object.ETag
	}
	if version != file.Version || reader.Size() != file.Size {
		return nil, named(file.Key, ErrChanged)
	}
	data := make([]byte, length)
	_, err = io.ReadFull(reader, data)
	return data, named(file.Key, err)
}

// streamingTypes are the content types that players ask for, and that package blob cannot tell from the contents.
var streamingTypes = map[string]string{
	".m3u8": "application/vnd.apple.mpegurl", ".mpd": "application/dash+xml", ".ts": "video/mp2t", ".m4s": "video/iso.segment", ".vtt": "text/vtt",
}

// Put writes a file of a known size, which appears whole or not at all.
func (s *Store) Put(ctx context.Context, key string, from io.Reader, size int64) error {
	const leastPart, mostParts = 8 << 20, 9000 // S3 takes 10,000
	if err := s.folder.check(key); err != nil {
		return err
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File
	writer, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: streamingTypes[path.Ext(key)], BufferSize: int(max(leastPart, size/mostParts)),
		BeforeWrite: func(as func(any) bool) error {
			as(&file)
			return nil
		},
	})
	if err != nil {
		return named(key, err)
	}
	if _, err = io.Copy(writer, from); err == nil && file != nil {
		err = gate.Sync(file)
	}
	if err != nil {
		abandon()
		_ = writer.Close() // it only discards the file
		return named(key, err)
	}
	return named(key, writer.Close())
}

// Move gives a file another key, and replaces any file that has it.
func (s *Store) Move(ctx context.Context, to string, from File) error {
	const largestCopy = 5 << 30 // of S3, within the server
	var err error
	switch {
	case s.folder != "":
		if err = s.folder.rename(to, from.Key); !errors.Is(err, syscall.EXDEV) {
			return err
		}
		err = s.copyThrough(ctx, to, from)
	case from.Size > largestCopy:
		err = s.copyThrough(ctx, to, from)
	default:
		err = named(to, s.bucket.Copy(ctx, to, from.Key, nil))
	}
	if err != nil {
		return err
	}
	return s.Remove(ctx, from.Key)
}

func (s *Store) copyThrough(ctx context.Context, to string, from File) error {
	reader, err := s.bucket.NewReader(ctx, from.Key, quietly)
	if err != nil {
		return named(from.Key, err)
	}
	defer reader.Close()
	return s.Put(ctx, to, reader, from.Size)
}

// Remove succeeds if there is no such file.
func (s *Store) Remove(ctx context.Context, key string) error {
	if err := s.folder.check(key); err != nil {
		return err
	}
	if err := s.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return named(key, err)
	}
	return nil
}

// RemoveReserved removes a folder inside Reserved.
func (s *Store) RemoveReserved(ctx context.Context, name string) error {
	if s.folder != "" {
		return s.folder.removeReserved(name)
	}
	objects := s.bucket.List(&blob.ListOptions{Prefix: path.Join(Reserved, name) + "/"})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = s.Remove(ctx, object.Key)
		}
		if err != nil {
			return err
		}
	}
}
