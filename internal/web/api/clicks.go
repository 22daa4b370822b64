package api

import (
	"context"
	"io"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/accounts"
	"duan/internal/service/stats"
)

type clicksInput struct {
	stats.ClickQuery
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of an earlier page."`
	Format string `query:"format" enum:"json,csv" default:"json" doc:"With csv, the answer is text/csv, and has all the clicks that follow the cursor, whatever the limit."`
}

func (a *API) clickRoutes() {
	op := operation("Statistics", "listClicks", "GET", "/clicks", "Read single clicks, oldest first, if the server keeps them")
	route(a, gives(op, a.schemaOf(reflect.TypeFor[stats.ClickPage]()), "application/json"), a.listClicks)
}

func (a *API) listClicks(ctx context.Context, actor accounts.Actor, in *clicksInput) (*huma.StreamResponse, error) {
	if in.Format == "csv" {
		return a.stream("text/csv; charset=utf-8", func(ctx context.Context, w io.Writer) error {
			return a.Clicks.WriteCSV(ctx, actor, in.ClickQuery, in.Cursor, w)
		}), nil
	}
	page, err := a.Clicks.Feed(ctx, actor, in.ClickQuery, in.Cursor, in.Limit)
	if err != nil {
		return nil, err
	}
	write := func(_ context.Context, w io.Writer) error { return strictJSON.Marshal(w, page) }
	return a.stream("application/json", write), nil
}
