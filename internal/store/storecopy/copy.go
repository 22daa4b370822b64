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

type progress struct {
	// Source is a hash of the source's secret.
	Source []byte `json:"source"`
}

// maxBehind is how many writes to a source may wait while a copy goes on with its steps.
const maxBehind = 20_000

// Stage is what a copy is doing.
type Stage struct {
	// Things is what is being copied or verified, such as "links".
	Things    string
	Verifying bool
}

func (s Stage) String() string {
	if s.Verifying {
		return "verifying " + s.Things
	}
	return "copying " + s.Things
}

// Report is told of each step, and how many more things it has done.
type Report func(stage Stage, done int)

// differError is a difference that verifying has found.
type differError struct{ things string }

func (e differError) Error() string {
	return "the " + e.things + " differ; make sure that no other server uses either store, and copy again"
}

// CheckWhole returns an error if a store is the target of an unfinished copy.
func CheckWhole(ctx context.Context, s store.Records) error {
	_, err := s.GetRecord(ctx, store.KindSystem, progressRecord)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.New("a copy into this store has not finished; run the same `duan copy` again, " +
		"or if the old store says that it has moved, `duan copy --from OLD --to THIS`")
}

// copier is one run of a copy.
type copier struct {
	from, to store.Store
	changes  *changes
	report   Report
	links    sectionOf[store.ID, store.Row]
	sections []section
	// interrupted is set if a write to the target may have been cut short.
	interrupted bool
	// sender names its shipments of counts, of which there have been shipped.
	sender  string
	shipped int64
}

func newCopier(from, to store.Store, changed *changes, report Report) *copier {
	c := &copier{from: from, to: to, changes: changed, report: report, sender: "copy " + rand.Text()}
	c.links = sectionOf[store.ID, store.Row]{c, linkFamily{c}, "links", &changed.links}
	c.sections = []section{
		c.links,
		sectionOf[store.Token, store.ID]{c, claimFamily{copier: c}, "idempotency keys", &changed.claims},
		sectionOf[countKey, store.Count]{c, countFamily{copier: c}, "statistics", &changed.counts},
		sectionOf[recordKey, store.Record]{c, recordFamily{copier: c}, "records", &changed.records},
	}
	return c
}

// Copy copies from into to, and marks that as a copy. No server may be running on either.
func Copy(ctx context.Context, from, to store.Store, report Report) error {
	if err := CheckNotMoved(ctx, from); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	c := newCopier(from, to, &changes{settle: func() {}}, report)
	if err := c.begin(ctx); err != nil {
		return err
	}
	if err := c.copyAndVerify(ctx); err != nil {
		return err
	}
	if err := store.MarkCopied(ctx, to); err != nil {
		return err
	}
	return c.finish(ctx)
}

// begin marks the target as unfinished, unless it is so from an earlier run.
func (c *copier) begin(ctx context.Context) error {
	if err := CheckWhole(ctx, c.from); err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	if err := store.CheckServable(ctx, c.to); err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	source, err := sourceHash(ctx, c.from)
	if err != nil {
		return err
	}
	_, err = store.Modify(ctx, c.to, store.KindSystem, progressRecord, func(p *progress) error {
		if bytes.Equal(p.Source, source) {
			c.interrupted = true
			return store.ErrUnchanged
		} else if p.Source != nil {
			return errors.New("--to holds an unfinished copy of another store; empty it first")
		}
		p.Source = source
		return c.checkEmpty(ctx)
	})
	return err
}

// sourceHash tells one service's store from another's.
func sourceHash(ctx context.Context, from store.Records) ([]byte, error) {
	secret, err := from.GetRecord(ctx, store.KindSystem, "secret")
	if errors.Is(err, store.ErrNotFound) {
		return nil, errors.New("--from holds no duan store; check its path or URL")
	} else if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(secret.Body)
	return hash[:], nil
}

func (c *copier) checkEmpty(ctx context.Context) error {
	for _, s := range c.sections {
		if empty, err := s.isEmptyIn(ctx, c.to); err != nil {
			return err
		} else if !empty {
			return fmt.Errorf("--to is not empty (it holds %s); copy into a new database, "+
				"before any server starts on it", s.name())
		}
	}
	return nil
}

func (c *copier) copyAndVerify(ctx context.Context) error {
	for _, verifying := range []bool{false, true} {
		for _, s := range c.sections {
			stage := Stage{Things: s.name(), Verifying: verifying}
			if err := c.pass(ctx, s, stage); err != nil {
				return fmt.Errorf("%s (run it again to resume): %w", stage, err)
			}
		}
	}
	return nil
}

func (c *copier) pass(ctx context.Context, s section, stage Stage) (err error) {
	s.watch()
	for done := (stepped{}); !done.last; {
		if done, err = s.step(ctx, done.end, stage.Verifying); err != nil {
			return err
		}
		c.report(stage, done.things)
		if c.behind() > maxBehind {
			if err := c.catchUp(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *copier) behind() (writes int) {
	for _, s := range c.sections {
		writes += s.behind()
	}
	return writes
}

// catchUp copies what has been written to the source since it was read.
func (c *copier) catchUp(ctx context.Context) error {
	for _, s := range c.sections {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// catchUpLinks gives the target every link that anything read so far can refer to.
func (c *copier) catchUpLinks(ctx context.Context) error {
	c.changes.settle()
	return c.links.catchUp(ctx)
}

// finish lets servers start on the target.
func (c *copier) finish(ctx context.Context) error {
	if err := c.to.DeleteRecords(ctx, store.KindSender, c.sender); err != nil {
		return err
	}
	return c.to.DeleteRecords(ctx, store.KindSystem, progressRecord)
}
