package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/service/accounts"
	"duan/internal/web/httpx"
)

const (
	// At most maxLargeBodies bodies of more than largeBody bytes are held at once.
	largeBody      = 512 << 10
	maxLargeBodies = 8
)

type actorKey struct{}

// keyOptional marks an operation that --allow-anonymous opens to anyone.
func keyOptional(op huma.Operation) huma.Operation {
	op.Security = []map[string][]string{{"key": {}}, {}}
	return op
}

// admit runs before a body is read, so that strangers cannot make the server
// read large ones.
func (a *API) admit(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	actor, err := a.Identify(r)
	if r.Header.Get("Authorization") == "" && ctx.Operation().Security != nil {
		actor, err = a.Accounts.Anonymous(a.Proxies.Client(httpx.Origin(r)))
	}
	if err != nil {
		WriteProblem(w, err)
		return
	}
	if ctx.Operation().MaxBodyBytes > largeBody && (r.ContentLength < 0 || r.ContentLength > largeBody) {
		select {
		case a.largeBodies <- struct{}{}:
			defer func() { <-a.largeBodies }()
		case <-time.After(callTimeout):
			WriteProblem(w, errTooManyLargeBatches.New().After(time.Second))
			return
		}
	}
	if ctx.Operation().MaxBodyBytes == maxBatch {
		if r, err = weigh(r); err != nil {
			WriteProblem(w, err)
			return
		}
		ctx = humago.NewContext(ctx.Operation(), r, w)
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

// Identify returns who a request's key acts as.
func (a *API) Identify(r *http.Request) (accounts.Actor, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return accounts.Actor{}, accounts.ErrNoKey
	}
	return a.Accounts.Authenticate(r.Context(), strings.TrimSpace(key), a.Proxies.Client(httpx.Origin(r)))
}

func actorOf(ctx context.Context) accounts.Actor {
	actor, _ := ctx.Value(actorKey{}).(accounts.Actor)
	return actor
}
