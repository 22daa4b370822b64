package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"duan/internal/account"
)

type actorKey struct{}

// authenticate runs before a body is read, so that strangers cannot make the
// server read large ones.
func (a *API) authenticate(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	actor, err := a.Identify(r)
	if err != nil {
		WriteProblem(w, err)
		return
	}
	next(huma.WithValue(ctx, actorKey{}, actor))
}

// Identify returns who a request's key acts as.
func (a *API) Identify(r *http.Request) (account.Actor, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return account.Actor{}, account.ErrNoKey
	}
	return a.Accounts.Authenticate(strings.TrimSpace(key))
}

func actorOf(ctx context.Context) account.Actor {
	actor, _ := ctx.Value(actorKey{}).(account.Actor)
	return actor
}
