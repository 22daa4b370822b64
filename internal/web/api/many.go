package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/accounts"
	"duan/internal/service/batch"
)

// Progress is the answer to one page of a change to many links.
type Progress struct {
	batch.Progress
	Failures []Failure `json:"failures,omitempty" doc:"The first 20 of the links that failed."`
}

// Failure says why one link was left as it was.
type Failure struct {
	ShortURL string   `json:"shortURL"`
	Error    *Problem `json:"error"`
}

// filterValues describes batch.Values in the OpenAPI file.
type filterValues struct{}

// Schema implements huma.SchemaProvider.
func (filterValues) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{OneOf: []*huma.Schema{text, {Type: huma.TypeArray, Items: text}, {Type: huma.TypeBoolean}}}
}

func (a *API) manyRoutes() {
	route(a, operation("Links", "editLinks", "POST", "/links/edit", "Change all links that match, a page at a time"),
		func(ctx context.Context, actor accounts.Actor, in *body[batch.ManyEdit]) (*body[Progress], error) {
			return answerProgress(a.Batch.EditMany(ctx, actor, in.Body))
		})
	route(a, operation("Links", "eraseLinks", "POST", "/links/erase", "Erase links and their traces, a page at a time"),
		func(ctx context.Context, actor accounts.Actor, in *body[batch.Selection]) (*body[Progress], error) {
			return answerProgress(a.Batch.Erase(ctx, actor, in.Body))
		})
	giveExample[batch.ManyEdit](a, `{"where": {"campaign": "spring"}, "set": {"disabled": true}, "dryRun": true}`)
	giveExample[batch.Selection](a, `{"where": {"externalID": "C-1042"}, "dryRun": true}`)
}

func answerProgress(progress batch.Progress, err error) (*body[Progress], error) {
	out := Progress{Progress: progress}
	for _, f := range progress.Failures {
		out.Failures = append(out.Failures, Failure{ShortURL: f.ShortURL, Error: ProblemOf(f.Err)})
	}
	return answer(out, err)
}
