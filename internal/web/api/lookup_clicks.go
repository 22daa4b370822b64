package api

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// ShortURLs is the body of POST /lookup/clicks.
type ShortURLs struct {
	ShortURLs []string `json:"shortURLs" maxItems:"1000" nullable:"false"`
}

// ClickResults has one result for each short URL, in order.
type ClickResults struct {
	Results []link.Clicks `json:"results" nullable:"false"`
}

func (a *API) lookUpClicksRoute() {
	op := operation("Links", "lookUpClicks", "POST", "/lookup/clicks", "Get the clicks of up to 1,000 short URLs")
	op.MaxBodyBytes = largeBody
	route(a, op, func(ctx context.Context, actor accounts.Actor, in *body[ShortURLs]) (*body[ClickResults], error) {
		results, err := a.Query.LookupClicks(ctx, actor, in.Body.ShortURLs)
		return answer(ClickResults{Results: results}, err)
	})
}
