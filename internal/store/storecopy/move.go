// Package storecopy copies everything from one store to an empty one, through the
// store's contract alone. It can be cut short and run again, and it ends by
// reading both stores and comparing them.
package storecopy

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"duan/internal/store"
)

// progressRecord is the system record that a target holds until it is whole.
const progressRecord = "copy"

// progress says how far a copy has got. It is saved after each step, and every
// step can be repeated.
type progress struct {
	// Source is a hash of the source's secret.
	Source []byte `json:"source"`
	Sender string `json:"sender"`
	// Section is an index into sections.
	Section int    `json:"section"`
	Cursor  cursor `json:"cursor"`
	// Shipped is the number of the last shipment of counts.
	Shipped int64 `json:"shipped"`
}

// Report is told of each step: what is being copied or verified, and how many
// more things are done.
type Report func(stage string, done int)

// CheckWhole returns an error if a store is the target of an unfinished copy.
func CheckWhole(ctx context.Context, s store.Records) error {
	_, err := s.GetRecord(ctx, store.KindSystem, progressRecord)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.New("a copy into this store has not finished; run the same `duan copy` again")
}

// Copy copies from into to. No server may be running on either.
func Copy(ctx context.Context, from, to store.Store, report Report) error {
	p, err := begin(ctx, from, to)
	if err != nil {
		return err
	}
	for all := sections(); p.Section < len(all); {
		section := all[p.Section]
		part, err := section.read(ctx, from, p.Cursor)
		if err == nil {
			err = part.write(ctx, to, p)
		}
		if err != nil {
			return fmt.Errorf("copying %s (run it again to resume): %w", section.name, err)
		}
		report("copying "+section.name, len(part.items))
		if p.Cursor = part.next; part.last {
			p.Section, p.Cursor = p.Section+1, cursor{}
		}
		if _, err := store.Modify(ctx, to, store.KindSystem, progressRecord, func(saved *progress) error { *saved = *p; return nil }); err != nil {
			return err
		}
	}
	if err := to.DeleteRecords(ctx, store.KindSender, p.Sender); err != nil {
		return err
	}
	for _, section := range sections() {
		if err := verify(ctx, section, from, to, report); err != nil {
			return err
		}
	}
	return to.DeleteRecords(ctx, store.KindSystem, progressRecord)
}

func begin(ctx context.Context, from, to store.Store) (*progress, error) {
	if err := CheckWhole(ctx, from); err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	if err := store.CheckServable(ctx, to); err != nil {
		return nil, fmt.Errorf("--to: %w", err)
	}
	secret, err := from.GetRecord(ctx, store.KindSystem, "secret")
	if errors.Is(err, store.ErrNotFound) {
		return nil, errors.New("--from holds no duan store; check its path or URL")
	} else if err != nil {
		return nil, err
	}
	source := sha256.Sum256(secret.Body)
	p, err := store.Modify(ctx, to, store.KindSystem, progressRecord, func(p *progress) error {
		if bytes.Equal(p.Source, source[:]) {
			return store.ErrUnchanged
		} else if p.Source != nil {
			return errors.New("--to holds an unfinished copy of another store; empty it first")
		}
		for _, section := range sections() {
			if part, err := section.read(ctx, to, cursor{}); err != nil {
				return err
			} else if len(part.items) > 0 {
				return fmt.Errorf("--to is not empty (it holds %s); copy into a new database, before any server starts on it", section.name)
			}
		}
		p.Source, p.Sender = source[:], "copy "+rand.Text()
		return nil
	})
	return &p, err
}

func verify(ctx context.Context, section section, from, to store.Store, report Report) error {
	want, wanted, err := fingerprint(ctx, section, from, func(int) {})
	if err != nil {
		return err
	}
	got, gotten, err := fingerprint(ctx, section, to, func(done int) { report("verifying "+section.name, done) })
	if err == nil && !bytes.Equal(want, got) {
		err = fmt.Errorf("the %s differ (%d in --from, %d in --to); stop every server on --from, empty --to, and copy again", section.name, wanted, gotten)
	}
	return err
}

func fingerprint(ctx context.Context, section section, s store.Store, report func(done int)) (sum []byte, count int, err error) {
	hash := sha256.New()
	for p := (part{}); !p.last; {
		if p, err = section.read(ctx, s, p.next); err != nil {
			return nil, 0, fmt.Errorf("verifying %s: %w", section.name, err)
		}
		for _, item := range p.items {
			hash.Write(item)
		}
		count += len(p.items)
		report(len(p.items))
	}
	return hash.Sum(nil), count, nil
}
