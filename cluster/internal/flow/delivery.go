package flow

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
)

// parallelRequests hides the store's latency from an output of many files.
const parallelRequests = 16

// delivery lists outputs that are whole in the job's folder, and may take their places. Nothing outside that folder
// changes until it is saved. From then on an attempt only finishes the moves, so it never takes them for earlier files.
type delivery struct {
	// Folder is the key under which the files wait.
	Folder string
	Keys   []string
}

func (a *attempt) deliver(p plan) error {
	var d delivery
	key := a.key("delivery.json")
	err := a.load(key, &d)
	if errors.Is(err, store.ErrMissing) {
		if d, err = a.stage(p); err == nil {
			err = a.save(key, d)
		}
	}
	if err != nil {
		return err
	}
	a.mu.Lock()
	a.result.Files = len(d.Keys)
	a.mu.Unlock()
	// A playlist comes after the files that it names.
	isPlaylist := func(key string) bool { return path.Ext(key) == ".m3u8" || path.Ext(key) == ".mpd" }
	media := slices.DeleteFunc(slices.Clone(d.Keys), isPlaylist)
	playlists := slices.DeleteFunc(d.Keys, func(key string) bool { return !isPlaylist(key) })
	move := func(key string) error { return a.move(key, path.Join(d.Folder, key)) }
	if err := forEach(media, move); err != nil {
		return err
	}
	return forEach(playlists, move)
}

// stage has a folder for each attempt, since one that Temporal has given up on may still be writing.
func (a *attempt) stage(p plan) (d delivery, err error) {
	if _, err := a.run(p, step.Order{Kind: step.Join}); err != nil {
		return d, err
	}
	d.Folder = a.key(fmt.Sprint("outputs-", a.info.Attempt))
	if d.Keys, err = a.scratch.Outputs(); err != nil {
		return d, err
	}
	err = forEach(d.Keys, func(key string) error {
		if err := store.CheckKey(key); err != nil {
			return err
		}
		return a.upload(path.Join(d.Folder, key), a.scratch.Output(key))
	})
	if err != nil {
		return d, err
	}
	return d, a.checkTargets(p, d.Keys)
}

// checkTargets refuses to replace an input, and any other file without permission.
func (a *attempt) checkTargets(p plan, keys []string) error {
	return forEach(keys, func(key string) error {
		switch exists, err := a.Store.Has(a.ctx, key); {
		case !exists:
			return err
		case slices.ContainsFunc(p.Inputs, func(in store.File) bool { return a.Store.Same(in.Key, key) }):
			return refusal{fmt.Errorf("cannot write %s: it is also an input; choose another name", key)}
		case !p.Request.Overwrite:
			return refusal{fmt.Errorf("cannot write %s: the file exists; -y overwrites it", key)}
		}
		return nil
	})
}

// move ignores a cancel, which would leave a mixture of new and earlier files.
func (a *attempt) move(to, from string) error {
	ctx := context.WithoutCancel(a.ctx)
	file, err := a.Store.Pin(ctx, from)
	if errors.Is(err, store.ErrMissing) {
		_, err = a.Store.Pin(ctx, to) // an earlier attempt has moved it
		return err
	}
	if err != nil {
		return err
	}
	return a.Store.Move(ctx, to, file)
}

func forEach(keys []string, do func(key string) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(parallelRequests)
	for _, key := range keys {
		if failed.Err() == nil {
			group.Go(func() error { return do(key) })
		}
	}
	return group.Wait()
}
