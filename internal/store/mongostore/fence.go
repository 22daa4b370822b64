package mongostore

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"duan/internal/lib/retry"
	"duan/internal/store"
)

const (
	// oldNodesCutOff is how long a node of format 1 takes keys after it last read the
	// log of changes, and a little more.
	oldNodesCutOff = 3250 * time.Millisecond
	// fenceNotice ends up in the logs of those nodes.
	fenceNotice = "a newer version of duan has upgraded this store"

	// These follow an old name in the names of temporary collections.
	copySuffix = "_copy_"
	lateSuffix = "_late_"
)

// fenceFormatOne gives the collections their new names, and leaves the old ones
// giving errors to the nodes of format 1 that are still running.
//
// A view that always fails does that. But a collection cannot be renamed and
// replaced by a view in one step, and in between it reads as empty, and an insert
// makes it again. The order below is what keeps those nodes from acting on that:
//
//   - Empty records would mean no bans and no domains. So the records are copied,
//     and the old collection stays, with documents that cannot be decoded.
//   - Without records, a node ships no clicks, and soon refuses every key.
//   - It still writes to senders at each try, and would make that collection again
//     after every renaming. So that stays too, and refuses writes. It holds only
//     hints, and is never read without a write.
//   - A visit that finds no link goes on to look for an alias among the claims. So
//     with the claims fenced first, it ends in an error and not in 404.
//   - What is inserted all the same, as by an anonymous create, is carried over.
//
// One case is left: in the moment without claims, an alias in another letter case
// is not found.
func (s *Store) fenceFormatOne(ctx context.Context) error {
	for _, step := range s.fenceSteps(oldNodesCutOff) {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) fenceSteps(cutOffAfter time.Duration) []func(context.Context) error {
	var cutOff time.Time
	move := func(name string) func(context.Context) error {
		return func(ctx context.Context) error { return s.moveBehindView(ctx, name) }
	}
	freeze := func(name string) func(context.Context) error {
		return func(ctx context.Context) error { return s.refuseWrites(ctx, name) }
	}
	return []func(context.Context) error{
		freeze("records"),
		func(ctx context.Context) error {
			err := s.spoilOldChanges(ctx)
			cutOff = time.Now().Add(cutOffAfter)
			return err
		},
		s.copyOldRecords,
		s.spoilOldRecords,
		freeze("senders"),
		func(ctx context.Context) error { return retry.Sleep(ctx, time.Until(cutOff)) },
		move("claims"),
		move("links"),
		move("counts"),
	}
}

// A record is spoiled by giving it fenceNotice for a version, in place of a number.
var (
	spoiled   = doc(is("version", doc(is("$type", "string"))))
	unspoiled = doc(is("version", doc(is("$type", "number"))))
)

// refuseWrites has a collection refuse every write of format 1, once those under way have ended.
func (s *Store) refuseWrites(ctx context.Context, name string) error {
	return s.db.RunCommand(ctx, doc(
		is("collMod", name),
		is("validator", spoiled),
		is("writeConcern", doc(is("w", "majority"))),
	)).Err()
}

// copyOldRecords goes by way of a name of its own. Only the first copy can then
// take the new name, and that one was made before spoilOldRecords began.
func (s *Store) copyOldRecords(ctx context.Context) error {
	done, err := s.hasCollection(ctx, s.records.Name())
	if err != nil {
		return err
	}
	if !done {
		own := "records" + copySuffix + rand.Text()
		pipeline := []bson.D{doc(is("$match", unspoiled)), doc(is("$out", own))}
		if _, err := s.db.Collection("records").Aggregate(ctx, pipeline); err != nil {
			return err
		}
		if err := s.rename(ctx, own, s.records.Name()); err != nil {
			return err
		}
	}
	return s.eachCollection(ctx, "records"+copySuffix, func(unused *mongo.Collection) error { return unused.Drop(ctx) })
}

// spoilOldChanges adds an entry that every reading of the log of changes fails on.
func (s *Store) spoilOldChanges(ctx context.Context) error {
	last := doc(is("_id", recordID(store.KindChange, "9999999999999999")), is("version", fenceNotice))
	_, err := insertNew(ctx, s.db.Collection("records"), []bson.D{last})
	return err
}

func (s *Store) spoilOldRecords(ctx context.Context) error {
	spoil := doc(is("$set", doc(is("version", fenceNotice))), is("$unset", doc(is("body", ""))))
	_, err := s.db.Collection("records").UpdateMany(ctx, unspoiled, spoil)
	return err
}

// moveBehindView renames a collection of format 1, and puts a failing view in its place.
func (s *Store) moveBehindView(ctx context.Context, name string) error {
	// The format's collection always has a document, and this text is never a number.
	fail := doc(is("$toInt", doc(is("$concat", []string{fenceNotice + " and its ", "$_id"}))))
	pipeline := []bson.D{doc(is("$replaceWith", doc(is("_id", fail))))}
	for {
		if err := s.clearName(ctx, name); err != nil {
			return err
		}
		// Making the same view again is no error, so the name is a collection's.
		err := s.db.CreateView(ctx, name, formatCollection, pipeline)
		if err == nil {
			break
		}
		if !hasCode(err, namespaceExists) {
			return err
		}
		remade, listing := s.hasCollection(ctx, name)
		if listing != nil || !remade {
			return errors.Join(err, listing)
		}
	}
	return s.eachCollection(ctx, name+lateSuffix, func(late *mongo.Collection) error {
		return carryOver(ctx, late, s.db.Collection(namePrefix+name))
	})
}

// clearName renames the collection that has an old name, if one has: to the new
// name or, if that is taken, to one that marks its documents as latecomers.
func (s *Store) clearName(ctx context.Context, name string) error {
	present, err := s.hasCollection(ctx, name)
	if err != nil || !present {
		return err
	}
	moved, err := s.hasCollection(ctx, namePrefix+name)
	if err != nil {
		return err
	}
	if moved {
		return s.rename(ctx, name, name+lateSuffix+rand.Text())
	}
	return s.rename(ctx, name, namePrefix+name)
}

// carryOver adds the documents whose ids are free, and drops their collection.
func carryOver(ctx context.Context, from, to *mongo.Collection) error {
	cursor, err := from.Find(ctx, doc())
	err = each(ctx, cursor, err, func(document *bson.D) error {
		_, err := insertNew(ctx, to, []bson.D{*document})
		return err
	})
	if err != nil {
		return err
	}
	return from.Drop(ctx)
}

// rename fails if the new name is taken.
func (s *Store) rename(ctx context.Context, from, to string) error {
	return s.client.Database("admin").RunCommand(ctx, doc(
		is("renameCollection", s.db.Name()+"."+from),
		is("to", s.db.Name()+"."+to),
		is("writeConcern", doc(is("w", "majority"))),
	)).Err()
}

// hasCollection is false for a view.
func (s *Store) hasCollection(ctx context.Context, name string) (bool, error) {
	names, err := s.db.ListCollectionNames(ctx, doc(is("name", name), is("type", "collection")))
	return len(names) > 0, err
}

func (s *Store) eachCollection(ctx context.Context, prefix string, visit func(*mongo.Collection) error) error {
	names, err := s.db.ListCollectionNames(ctx, doc(is("name", bson.Regex{Pattern: "^" + prefix})))
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := visit(s.db.Collection(name)); err != nil {
			return err
		}
	}
	return nil
}
