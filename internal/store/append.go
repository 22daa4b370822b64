package store

import (
	"context"
	"errors"
)

// Append adds a record after the last one of its kind. Records that are added so have no gaps and
// never commit out of order, since each is made by creating the one after a record that exists.
//
// following is given the last record, which is zero if there is none, and returns the one to
// add. It is called again if another node gets there first.
func Append(ctx context.Context, s Records, kind Kind, following func(last Record) (Record, error)) error {
	for {
		latest, err := s.ListRecords(ctx, RecordQuery{Kind: kind, Reverse: true, Limit: 1})
		if err != nil {
			return err
		}
		var last Record
		if len(latest) > 0 {
			last = latest[0]
		}
		next, err := following(last)
		if err != nil {
			return err
		}
		if err := s.PutRecord(ctx, next); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}
