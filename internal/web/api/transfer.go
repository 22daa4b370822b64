package api

import (
	"context"
	"io"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/files/export"
	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
)

// ImportBatch is the body of POST /import.
type ImportBatch struct {
	Links []link.Record `json:"links" maxItems:"1000" nullable:"false"`
}

// ImportResults has one result for each link of an import, in order.
type ImportResults struct {
	Results []ImportResult `json:"results" nullable:"false"`
}

// ImportResult is a short URL or an error.
type ImportResult struct {
	ShortURL  string   `json:"shortURL,omitempty"`
	Unchanged bool     `json:"unchanged,omitempty" doc:"The link was there already."`
	Notes     []string `json:"notes,omitempty" doc:"What could not be carried over as it was."`
	Error     *Problem `json:"error,omitempty"`
}

type exportInput struct {
	link.Filter
	Repeated
	Format export.Format `query:"format" enum:"jsonl,csv" default:"jsonl"`
}

func (a *API) transferRoutes() {
	giveExample[ImportBatch](a, `{"links": [{"code": "spring", "longURL": "https://example.com/spring-sale"}]}`)
	route(a, operation("Transfer", "describeService", "GET", "/service", "Get the settings that bear on making links"),
		func(context.Context, accounts.Actor, *struct{}) (*body[link.Service], error) {
			return answer(a.Links.Describe(), nil)
		})
	load := operation("Transfer", "importLinks", "POST", "/import", "Import up to 1,000 links, keeping their codes")
	load.MaxBodyBytes = maxBatch
	route(a, load, a.importLinks)
	exporting := operation("Transfer", "exportLinks", "GET", "/export", "Export links, deleted ones included, one a line")
	route(a, gives(exporting, a.schemaOf(reflect.TypeFor[link.Record]()), export.JSONLines.MediaType(), "text/csv"),
		func(_ context.Context, actor accounts.Actor, in *exportInput) (*huma.StreamResponse, error) {
			filter, err := in.filter()
			if err != nil {
				return nil, err
			}
			return a.stream(in.Format.MediaType(), func(ctx context.Context, w io.Writer) error {
				exporter := export.Writer{Format: in.Format, Out: w}
				if err := a.Transfer.Export(ctx, actor, filter, exporter.Write); err != nil {
					return err
				}
				return exporter.Write(nil)
			}), nil
		})
}

func (a *API) importLinks(ctx context.Context, actor accounts.Actor, in *body[ImportBatch]) (*body[ImportResults], error) {
	results, err := a.Transfer.Import(ctx, actor, in.Body.Links)
	out := ImportResults{Results: make([]ImportResult, len(results))}
	for i, r := range results {
		if r.Err != nil {
			out.Results[i].Error = ProblemOf(r.Err)
		} else {
			out.Results[i] = ImportResult{ShortURL: r.ShortURL, Unchanged: r.Unchanged, Notes: fault.InEnglish(r.Notes)}
		}
	}
	return answer(out, err)
}
