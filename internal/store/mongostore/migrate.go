package mongostore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"duan/internal/lib/retry"
	"duan/internal/store"
)

// migrations holds, for each format after the first, what makes it from the one
// before. makeSchema runs after them, and adds new collections and indexes.
//
// Nodes take no lock. So each step must be safe to repeat at any time: after a
// crash, beside another node, or late, when the others are already serving.
var migrations = map[int]func(*Store, context.Context) error{
	2: (*Store).fenceFormatOne,
	3: func(*Store, context.Context) error { return nil }, // Its documents need no change.
}

const (
	formatCollection = "duan_format"
	// A step can fail because another node is at the same one.
	setUpTries = 20
	setUpPause = 200 * time.Millisecond
)

var formatID = is("_id", "format")

// formatDocument is absent until a new store has been set up.
type formatDocument struct {
	// Version is raised before a migration, so that format 1's binary refuses to start.
	Version int  `bson:"version"`
	Sharded bool `bson:"sharded"`
	// From is the format before a migration that has not finished, and otherwise 0.
	From int `bson:"from,omitempty"`
}

func (s *Store) readFormat(ctx context.Context) (found formatDocument, err error) {
	err = s.db.Collection(formatCollection).FindOne(ctx, doc(formatID)).Decode(&found)
	if errors.Is(err, mongo.ErrNoDocuments) {
		return found, nil
	}
	return found, err
}

// swapFormat replaces the format's document, unless another node has got there first.
func (s *Store) swapFormat(ctx context.Context, old, next formatDocument) error {
	formats := s.db.Collection(formatCollection)
	if old.Version == 0 {
		first := doc(formatID, is("version", next.Version), is("sharded", next.Sharded))
		_, err := formats.InsertOne(ctx, first)
		if mongo.IsDuplicateKeyError(err) {
			return nil
		}
		return err
	}
	_, err := formats.ReplaceOne(ctx, doc(formatID, is("version", old.Version)), next)
	return err
}

func (s *Store) isSharded(ctx context.Context) (bool, error) {
	var hello struct {
		Message string `bson:"msg"`
		Set     string `bson:"setName"`
	}
	if err := s.db.RunCommand(ctx, doc(is("hello", 1))).Decode(&hello); err != nil {
		return false, err
	}
	sharded := hello.Message == "isdbgrid"
	if !sharded && hello.Set == "" {
		return false, errors.New("MongoDB must be a replica set, even of one member, or a sharded cluster")
	}
	return sharded, nil
}

// setUp brings the store up to store.Format. It refuses a later one.
func (s *Store) setUp(ctx context.Context) error {
	sharded, err := s.isSharded(ctx)
	if err != nil {
		return err
	}
	want := formatDocument{Version: store.Format, Sharded: sharded}
	for failures := 0; ; {
		found, err := s.readFormat(ctx)
		switch {
		case err != nil:
			return err
		case found == want:
			return nil
		case found.Version > store.Format:
			return store.CheckReadable(found.Version)
		}
		err = s.advance(ctx, found, want)
		if err == nil {
			continue
		}
		failures++
		if failures == setUpTries {
			return err
		}
		if err := retry.Sleep(ctx, setUpPause); err != nil {
			return err
		}
	}
}

// advance either announces a migration, or does all the work that is due.
func (s *Store) advance(ctx context.Context, found, want formatDocument) error {
	if found.Version != 0 && found.Version < want.Version {
		announced := found
		announced.Version = want.Version
		if found.From == 0 {
			announced.From = found.Version
		}
		return s.swapFormat(ctx, found, announced)
	}
	for next := found.From + 1; found.From != 0 && next <= want.Version; next++ {
		if err := migrations[next](s, ctx); err != nil {
			return fmt.Errorf("migrating to format %d: %w", next, err)
		}
	}
	if err := s.makeSchema(ctx, want.Sharded); err != nil {
		return err
	}
	return s.swapFormat(ctx, found, want)
}

// takeAsItIs reads the collections of the format that the store has.
func (s *Store) takeAsItIs(ctx context.Context) error {
	found, err := s.readFormat(ctx)
	if err != nil {
		return err
	}
	if found.From != 0 {
		return errors.New("its upgrade has not finished; start a server on it once")
	}
	if found.Version == 1 {
		s.useCollections("")
	}
	return store.CheckReadable(found.Version)
}
