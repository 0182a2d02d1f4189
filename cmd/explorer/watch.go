package main

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// An editor saves in several steps, and the file is whole only after the last.
const settleTime = 60 * time.Millisecond

// watchFile calls saved with a file's content after each change, until ctx ends.
func watchFile(ctx context.Context, path string, saved func([]byte)) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = watcher.Close() })
	// Many editors save by renaming a new file over the old, which only the folder's watcher sees.
	if err := watcher.Add(filepath.Dir(path)); err != nil {
		return err
	}
	go func() {
		var settled <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Errors: // events were lost, so look anyway
				settled = time.After(settleTime)
			case event := <-watcher.Events:
				if filepath.Base(event.Name) == filepath.Base(path) {
					settled = time.After(settleTime)
				}
			case <-settled:
				if in, err := readInput(ctx, path, streams{}); err == nil {
					saved(in.source)
				}
			}
		}
	}()
	return nil
}
