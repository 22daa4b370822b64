package mongostore

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
)

const (
	// transactionTimeout ends the retries of a caller that has no deadline.
	transactionTimeout = 2 * time.Minute
	abortTimeout       = 2 * time.Second
	firstRetryPause    = 10 * time.Millisecond
	lastRetryPause     = 500 * time.Millisecond
)

// transact runs work in a transaction of the session in ctx, perhaps more than
// once. It follows MongoDB's rules for retries, as the driver's WithTransaction
// does. But that commits and aborts for minutes after ctx has ended.
func transact(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	return markPermanent(retry(ctx, "TransientTransactionError", func() error { return attempt(ctx, work) }))
}

func attempt(ctx context.Context, work func(context.Context) error) error {
	session := mongo.SessionFromContext(ctx)
	if err := session.StartTransaction(options.Transaction().SetReadConcern(readconcern.Snapshot())); err != nil {
		return err
	}
	err := work(ctx)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		// A transaction that is left open holds up its own repeat for a minute.
		aborting, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		_ = session.AbortTransaction(aborting)
		return err
	}
	return retry(ctx, "UnknownTransactionCommitResult", func() error { return session.CommitTransaction(ctx) })
}

// retry repeats try for as long as its error has a label, and ctx lasts.
func retry(ctx context.Context, label string, try func() error) error {
	for pause := firstRetryPause; ; pause = min(2*pause, lastRetryPause) {
		err := try()
		labeled, ok := errors.AsType[mongo.LabeledError](err)
		if !ok || !labeled.HasErrorLabel(label) {
			return err
		}
		// Rivals that failed together should not try again together.
		if ctx.Err() != nil || sleep(ctx, rand.N(pause)) != nil {
			return err
		}
	}
}
