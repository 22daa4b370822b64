package store

import (
	"context"
	"io"
)

// LinkKeys are what a link can be looked up by.
type LinkKeys struct {
	ID     ID
	Fold   string
	Digest Digest
}

// Keys returns what the row can be looked up by.
func (r *Row) Keys() LinkKeys { return LinkKeys{r.ID, r.Fold, r.Digest} }

// SingleNode is an exclusive store, with what only such a store has a use for.
type SingleNode interface {
	Store
	// KeysAfter returns the keys of up to limit links whose ids follow after, in order.
	KeysAfter(ctx context.Context, after ID, limit int) ([]LinkKeys, error)
	// InsertWithHints is Insert for a caller who knows, wherever unseen is set, that no
	// link and no earlier row has had that row's digest. This spares the store a read.
	InsertWithHints(ctx context.Context, rows []*Row, unseen []bool) ([]bool, error)
	// Things returns how many links, claims, counts and records there are.
	Things(ctx context.Context) (int64, error)
	// Scrub removes what has been deleted or overwritten from the store's files. It fails
	// while a long read is under way, and can be tried again.
	Scrub(ctx context.Context) error
	// Backup writes a consistent copy of the whole store.
	Backup(ctx context.Context, out io.Writer) error
}
