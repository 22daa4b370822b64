package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"duan/internal/lib/fault"
)

// Record is a small document that is changed by compare-and-swap.
type Record struct {
	Kind Kind
	// Name is 1 to 512 bytes of UTF-8.
	Name string
	// Version is 1 in a new record, and grows by one with each PutRecord.
	Version int64
	// Body is at most 8 MiB.
	Body []byte
}

// RecordQuery selects records of one kind in the order of their names.
type RecordQuery struct {
	Kind Kind
	// After, if set, skips the names up to and including it.
	After   string
	Reverse bool
	Limit   int
}

// Records keeps everything that is neither a link nor a count.
type Records interface {
	// GetRecord returns one record, or ErrNotFound.
	GetRecord(ctx context.Context, kind Kind, name string) (Record, error)
	// GetRecords returns each named record in turn, or a zero one if it is absent.
	GetRecords(ctx context.Context, kind Kind, names []string) ([]Record, error)
	// PutRecord stores r as version r.Version+1 if the stored version is still
	// r.Version, where 0 means absent, and otherwise returns ErrConflict.
	PutRecord(ctx context.Context, r Record) error
	// AddRecords stores, as version 1, those of the records that are absent.
	AddRecords(ctx context.Context, records []Record) error
	// DeleteRecords removes those of the named records that exist.
	DeleteRecords(ctx context.Context, kind Kind, names ...string) error
	// ListRecords returns up to q.Limit records.
	ListRecords(ctx context.Context, q RecordQuery) ([]Record, error)
}

// Load returns the JSON body of a record, or ErrNotFound.
func Load[T any](ctx context.Context, s Records, kind Kind, name string) (T, error) {
	r, err := s.GetRecord(ctx, kind, name)
	if err != nil {
		var none T
		return none, err
	}
	return Decode[T](r)
}

// LoadOrZero is Load for a record whose body counts as zero while it is absent.
func LoadOrZero[T any](ctx context.Context, s Records, kind Kind, name string) (T, error) {
	body, err := Load[T](ctx, s, kind, name)
	if errors.Is(err, ErrNotFound) {
		return body, nil
	}
	return body, err
}

// Decode returns the JSON body of r.
func Decode[T any](r Record) (T, error) {
	var body T
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return body, fault.Permanent(fmt.Errorf("reading the %s record %q: %w", r.Kind, r.Name, err))
	}
	return body, nil
}

// Encode returns a new record with a JSON body.
func Encode[T any](kind Kind, name string, body T) (Record, error) {
	if err := kind.check(); err != nil {
		return Record{}, err
	}
	data, err := json.Marshal(&body)
	return Record{Kind: kind, Name: name, Body: data}, err
}

// ErrUnchanged is for a change passed to Modify to say that nothing is to be
// written.
var ErrUnchanged = errors.New("unchanged")

// Modify applies change to a record's JSON body, which is zero if the record is
// absent, and starts again whenever someone else got there first. It returns
// the body as it then stands.
func Modify[T any](ctx context.Context, s Records, kind Kind, name string, change func(body *T) error) (T, error) {
	for {
		var body T
		old, err := s.GetRecord(ctx, kind, name)
		if err == nil {
			body, err = Decode[T](old)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return body, err
		}
		if err := change(&body); errors.Is(err, ErrUnchanged) {
			return body, nil
		} else if err != nil {
			return body, err
		}
		next, err := Encode(kind, name, body)
		if err != nil {
			return body, err
		}
		next.Version = old.Version
		if err := s.PutRecord(ctx, next); !errors.Is(err, ErrConflict) {
			return body, err
		}
	}
}

// ListWithPrefix is ListRecords for the names that go on from a prefix. It reads only forwards.
func ListWithPrefix(ctx context.Context, s Records, prefix string, q RecordQuery) ([]Record, error) {
	q.After = max(q.After, prefix)
	records, err := s.ListRecords(ctx, q)
	return slices.DeleteFunc(records, func(r Record) bool { return !strings.HasPrefix(r.Name, prefix) }), err
}

// Pages passes all the records that q selects to visit, some at a time.
func Pages(ctx context.Context, s Records, q RecordQuery, visit func([]Record) error) error {
	for q.Limit = 2000; ; {
		page, err := s.ListRecords(ctx, q)
		if err == nil && len(page) > 0 {
			q.After = page[len(page)-1].Name
			err = visit(page)
		}
		if err != nil || len(page) < q.Limit {
			return err
		}
	}
}

// Each passes the name and JSON body of every record of a kind to visit.
func Each[T any](ctx context.Context, s Records, kind Kind, visit func(name string, body T)) error {
	return Pages(ctx, s, RecordQuery{Kind: kind}, func(page []Record) error {
		for _, r := range page {
			body, err := Decode[T](r)
			if err != nil {
				return err
			}
			visit(r.Name, body)
		}
		return nil
	})
}

// Prune passes every record of a kind to unwanted, last name first, and deletes
// those for which it returns true.
func Prune(ctx context.Context, s Records, kind Kind, unwanted func(Record) bool) error {
	return Pages(ctx, s, RecordQuery{Kind: kind, Reverse: true}, func(page []Record) error {
		var names []string
		for _, r := range page {
			if unwanted(r) {
				names = append(names, r.Name)
			}
		}
		if len(names) == 0 {
			return nil
		}
		return s.DeleteRecords(ctx, kind, names...)
	})
}
