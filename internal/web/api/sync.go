package api

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// SyncResults has one result for each link of POST /links/sync, in order.
type SyncResults struct {
	Owner   string       `json:"owner" doc:"The value of the filter owner that finds the campaign's links."`
	Results []SyncResult `json:"results" nullable:"false"`
}

// SyncResult is a link, an error, or both if the link could not be changed. In a dry run, a missing link has neither.
type SyncResult struct {
	link.Synced
	Error *Problem `json:"error,omitempty"`
}

func (a *API) syncRoute() {
	op := operation("Campaigns", "syncLinks", "POST", "/links/sync", "Find, correct or make the links of up to 1,000 customers")
	op.MaxBodyBytes = maxBatch
	giveExample[link.Sync](a, `{"campaign": "spring", "links": [{"keys": ["spring 1001"], "newKeys": ["spring 1001"], `+
		`"longURL": "https://example.com/offer?c=1001", "externalID": "1001"}]}`)
	route(a, op, func(ctx context.Context, actor accounts.Actor, in *body[link.Sync]) (*body[SyncResults], error) {
		synced, err := a.Batch.Sync(ctx, actor, in.Body)
		out := SyncResults{Owner: synced.Owner, Results: make([]SyncResult, len(synced.Links))}
		for i, one := range synced.Links {
			out.Results[i].Synced = one
			if one.Err != nil {
				out.Results[i].Error = ProblemOf(one.Err)
			}
		}
		return answer(out, err)
	})
}
