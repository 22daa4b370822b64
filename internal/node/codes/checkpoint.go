package codes

import (
	"context"
	"errors"
	"time"

	"duan/internal/store"
)

const checkpointName = "checkpoint"

// checkpoint is the system record that every node writes at its start and its
// stop, with its leases, and once a minute. A backup therefore says when it was
// made, and a node can tell when its store has gone back.
type checkpoint struct {
	// Serial grows by one with each write.
	Serial int64     `json:"serial"`
	At     time.Time `json:"at,omitzero"`
	// Stopped is set if the last node to write was stopping.
	Stopped bool `json:"stopped,omitempty"`
	// Floor is the lowest number that any counter may lease.
	Floor uint64 `json:"floor,omitempty"`
	// Marked is set by a restore, until a node has dealt with it.
	Marked bool `json:"marked,omitempty"`
	// RestoredAt is when a node last dealt with one.
	RestoredAt time.Time `json:"restoredAt,omitzero"`
}

// MarkRestored tells the nodes of a store that it has come from a backup.
func MarkRestored(ctx context.Context, records store.Records) error {
	_, err := store.Modify(ctx, records, store.KindSystem, checkpointName, func(c *checkpoint) error {
		c.Marked = true
		return nil
	})
	return err
}

// HasSecret reports whether a server has ever started on a store.
func HasSecret(ctx context.Context, records store.Records) (bool, error) {
	_, err := records.GetRecord(ctx, store.KindSystem, secretName)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// highestCount returns a number above all that the store knows to have been leased.
func highestCount(ctx context.Context, records store.Records) (highest uint64, err error) {
	err = store.Each(ctx, records, store.KindCounter, func(_ string, c counterRecord) {
		highest = max(highest, c.Next)
	})
	return highest, err
}
