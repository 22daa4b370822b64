package api

import (
	"context"

	"duan/internal/service/accounts"
	"duan/internal/service/checks"
)

// checksOperation is the one operation that is answered while the node cannot reach its store.
const checksOperation = "runChecks"

func (a *API) checksRoute() {
	route(a, operation("Service", checksOperation, "GET", "/checks", "Check this node, and say how to mend what is wrong"),
		func(ctx context.Context, actor accounts.Actor, _ *struct{}) (*body[checks.Checklist], error) {
			return answer(a.Checks.Run(ctx, actor))
		})
}
