package store

import (
	"context"
	"errors"
	"fmt"

	"duan/internal/link"
)

const (
	// Format is the version of the stored format that this program writes.
	Format = link.Format
	// LeastFormat is the oldest Format whose programs may share a store with this
	// one. A release raises it only if they would otherwise give wrong answers.
	LeastFormat = 2
)

var (
	// ErrTooNew refuses a store that needs a program of a later Format.
	ErrTooNew = errors.New("the store was written by a newer version of duan; upgrade this one")
	// ErrNoStore refuses to read a database that duan has not set up.
	ErrNoStore = errors.New("it holds no duan store; check its path or URL")
)

// CheckReadable returns an error unless this program can read all of a store that
// has the given format. It may still serve a newer one: see CheckServable.
func CheckReadable(format int) error {
	switch {
	case format == 0:
		return ErrNoStore
	case format > Format:
		return fmt.Errorf("%w (its format is %d, and this version reads up to %d)", ErrTooNew, format, Format)
	}
	return nil
}

// leastRecord is the system record in which a store names the least format that
// may serve it. Every later format must keep it where it is.
const leastRecord = "least format"

type least struct {
	Format int `json:"format"`
}

// CheckServable returns ErrTooNew if the store asks for a later Format than this
// program's. The store's own format does not matter.
func CheckServable(ctx context.Context, s Records) error {
	needed, err := Load[least](ctx, s, KindSystem, leastRecord)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if needed.Format > Format {
		return fmt.Errorf("%w (it needs format %d or later, and this version has %d)", ErrTooNew, needed.Format, Format)
	}
	return nil
}

// RequireFormat keeps programs of an earlier format from serving the store. It
// never lowers what the store asks for.
func RequireFormat(ctx context.Context, s Records, format int) error {
	_, err := Modify(ctx, s, KindSystem, leastRecord, func(needed *least) error {
		if needed.Format >= format {
			return ErrUnchanged
		}
		needed.Format = format
		return nil
	})
	return err
}
