package main

import (
	"context"
	"net/http"
)

func (f *fleet) killStore(ctx context.Context, what fault) error {
	for _, n := range f.nodes {
		defer n.history.cutOff.begin()()
	}
	return crash(ctx, f.store.front(), what.lasts)
}

func (f *fleet) failOver(ctx context.Context, _ fault) error {
	for _, n := range f.nodes {
		defer n.history.cutOff.begin()()
	}
	return f.store.failOver(ctx)
}

func (f *fleet) flushRedis(ctx context.Context, _ fault) error {
	return f.redis.Client.FlushAll(ctx).Err()
}

// rewindRedis brings Redis back with links and a counter that are out of date.
func (f *fleet) rewindRedis(ctx context.Context, what fault) error {
	if err := f.redis.Client.Save(ctx).Err(); err != nil {
		return err
	}
	sleep(ctx, what.lasts)
	return crash(ctx, f.redis.Process, 0)
}

// spoilReceiver ends with a test delivery, which spares the run the pause that follows failures.
func (f *fleet) spoilReceiver(ctx context.Context, what fault) error {
	f.receiver.refusing.Store(true)
	err := awaitEffect(ctx, what.lasts, f.receiver.refused.Load)
	f.receiver.refusing.Store(false)
	if err != nil {
		return err
	}
	return awaitGently(ctx, func(ctx context.Context) error {
		_, got := send[empty](ctx, f.nodes[what.node], http.MethodPost, "/webhooks/"+f.webhook+"/test", empty{})
		return got.err()
	})
}
