package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/service/accounts"
	"duan/internal/web/httpx"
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
	actor, err := a.identify(ctx.Operation(), r)
	if r.Header.Get("Authorization") == "" && ctx.Operation().Security != nil {
		actor, err = a.Keys.Anonymous(a.Proxies.Client(httpx.Origin(r)))
	}
	if err != nil {
		WriteProblem(w, err)
		return
	}
	weighed, release, err := a.makeRoom(ctx.Operation(), actor, r)
	if err != nil {
		WriteProblem(w, err)
		return
	}
	defer release()
	if weighed != r {
		ctx = humago.NewContext(ctx.Operation(), weighed, w)
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

// identify returns who a request's key acts as.
func (a *API) identify(op *huma.Operation, r *http.Request) (accounts.Actor, error) {
	key := httpx.BearerKey(r)
	if key == "" {
		return accounts.Actor{}, accounts.ErrNoKey
	}
	from := a.Proxies.Client(httpx.Origin(r))
	if op.OperationID == checksOperation {
		return a.Keys.AuthenticateAsLastKnown(r.Context(), key, from)
	}
	return a.Keys.Authenticate(r.Context(), key, from)
}

func actorOf(ctx context.Context) accounts.Actor {
	actor, _ := ctx.Value(actorKey{}).(accounts.Actor)
	return actor
}
