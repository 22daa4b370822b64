package store

import (
	"context"
	"errors"
	"fmt"

	"duan/internal/link"
)

// Format is the version of the stored format that this program writes. It never serves a store of a later one.
const Format = link.Format

var (
	// ErrTooNew refuses a store that needs a program of a later Format.
	ErrTooNew = errors.New("the store was written by a newer version of duan; upgrade this one")
	// ErrNoStore refuses to read a database that duan has not set up.
	ErrNoStore = errors.New("it holds no duan store; check its path or URL")
)

// CheckReadable returns an error unless this program can read a store that has the given format.
func CheckReadable(format int) error {
	switch {
	case format == 0:
		return ErrNoStore
	case format > Format:
		return fmt.Errorf("%w (its format is %d, and this version reads up to %d)", ErrTooNew, format, Format)
	}
	return nil
}

// leastRecord is the system record in which a store names the format of the newest node that has
// served it. Running nodes poll it, so every later format must keep it where it is.
const leastRecord = "least format"

type least struct {
	Format int `json:"format"`
}

// CheckServable returns ErrTooNew if the store asks for a later Format than this
// program's.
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
