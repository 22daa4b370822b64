package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

func (f *fleet) killNode(ctx context.Context, what fault) error {
	n := f.nodes[what.node]
	if n.Exited() {
		return fmt.Errorf("%v ended by itself\n%s", n, n.Log())
	}
	n.Kill()
	n.history.noteExit(exit{at: time.Now(), crashed: true})
	sleep(ctx, what.lasts)
	return n.startAgain(ctx)
}

// startAgain goes on trying, as a supervisor does, since a node refuses to start without its store.
func (n *node) startAgain(ctx context.Context) error { return awaitGently(ctx, n.Start) }

func (f *fleet) stopNode(ctx context.Context, what fault) error {
	return f.restartCleanly(ctx, f.nodes[what.node], what.lasts)
}

// restartCleanly also checks that the stop drains the journal, unless the store is out of reach.
func (f *fleet) restartCleanly(ctx context.Context, n *node, down time.Duration) error {
	stopping := span{from: time.Now()}
	stopErr := n.Stop()
	stopping.to = time.Now()
	left, err := n.journalBytes()
	if err != nil {
		return err
	}
	cutOff := n.history.cutOff.overlap(stopping)
	if !cutOff {
		f.findings.expect(cleanStop, stopErr == nil && left == 0, func() string {
			return fmt.Sprintf("%v left %d bytes of clicks at %v: %v", n, left, stopping, stopErr)
		})
	}
	n.history.noteExit(exit{at: stopping.to, crashed: cutOff && n.history.diskFull.overlap(stopping)})
	sleep(ctx, down)
	return n.startAgain(ctx)
}

func (n *node) journalBytes() (size int64, err error) {
	folder := filepath.Join(n.dataDir(), "journal")
	files, err := os.ReadDir(folder)
	for _, file := range files {
		var info fs.FileInfo
		if info, err = file.Info(); err != nil {
			return 0, err
		}
		size += info.Size()
	}
	return size, err
}

func (f *fleet) pauseNode(ctx context.Context, what fault) error {
	n := f.nodes[what.node]
	if err := n.Pause(); err != nil {
		return fmt.Errorf("pausing %v: %w\n%s", n, err, n.Log())
	}
	sleep(ctx, what.lasts)
	return n.Resume()
}

func (f *fleet) fillDisk(ctx context.Context, what fault) error { return f.leaveRoom(ctx, what, 0) }

// crowdDisk leaves so little room that some writes fit, and others are cut short.
func (f *fleet) crowdDisk(ctx context.Context, what fault) error {
	return f.leaveRoom(ctx, what, 12<<10)
}

func (f *fleet) leaveRoom(ctx context.Context, what fault, bytes int64) error {
	n := f.nodes[what.node]
	defer n.history.diskFull.begin()()
	if !f.engine.isShared() {
		defer n.history.cutOff.begin()()
	}
	err := errors.Join(n.disk.Fill(), n.disk.GiveBack(bytes))
	sleep(ctx, what.lasts)
	return errors.Join(err, n.disk.Free())
}
