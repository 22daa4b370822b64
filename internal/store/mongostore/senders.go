package mongostore

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// senderDocument says in which session a sender's latest shipment was made.
type senderDocument struct {
	// Process is Store.process.
	Process string   `bson:"process"`
	Session bson.Raw `bson:"session"`
}

// takeOver makes the session in ctx the sender's, and ends the one that an earlier
// process had. A node that dies within a transaction leaves it open, and MongoDB
// would keep that sender's clicks out for a minute or more before it gave up on it.
func (s *Store) takeOver(ctx context.Context, sender string) error {
	own := senderDocument{Process: s.process, Session: mongo.SessionFromContext(ctx).ID()}
	var last senderDocument
	err := s.senders.FindOneAndReplace(ctx, doc(is("_id", textOf(sender))), own, options.FindOneAndReplace().SetUpsert(true)).Decode(&last)
	if errors.Is(err, mongo.ErrNoDocuments) || mongo.IsDuplicateKeyError(err) {
		return nil
	}
	if err == nil && last.Process != s.process {
		// If this fails, the shipment only has longer to wait.
		_ = s.client.Database("admin").RunCommand(ctx, doc(is("killSessions", []bson.Raw{last.Session}))).Err()
	}
	return err
}
