package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/conversions"
)

// ConversionResults has one result for each conversion of a batch, in order.
type ConversionResults struct {
	Results []ConversionResult `json:"results" nullable:"false"`
}

// ConversionResult is an outcome or an error.
type ConversionResult struct {
	Outcome    conversions.Outcome     `json:"outcome,omitempty" enum:"created,repeated,replaced,removed,skipped" doc:"The last two are for a cancelled order, which was stored or was not."`
	Conversion *conversions.Conversion `json:"conversion,omitempty"`
	Error      *Problem                `json:"error,omitempty"`
}

type recorded struct {
	Status int
	Body   conversions.Conversion
}

type conversionsInput struct {
	conversions.Filter
	Paging
}

type conversionInput struct {
	ID string `path:"id" maxLength:"1000" doc:"Percent-encoded, slashes included."`
	link.Whose
}

func (a *API) conversionRoutes() {
	add := operation("Conversions", "addConversion", "POST", "/conversions", "Credit an order to the link that led to it")
	add.DefaultStatus = http.StatusCreated
	route(a, add, a.addConversion)
	giveExample[conversions.Request](a, `{"id": "1001", "externalID": "c-17", "amount": "19.90", "currency": "USD"}`)
	a.huma.OpenAPI().Paths["/conversions"].Post.Responses["200"] = &huma.Response{
		Description: "The order was stored already",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: a.schemaOf(reflect.TypeFor[conversions.Conversion]())}},
	}
	batch := operation("Conversions", "addConversions", "POST", "/conversions/batch", "Add up to 1,000 conversions")
	batch.MaxBodyBytes = maxBatch
	route(a, batch, a.addConversions)
	giveExample[conversions.Batch](a, `{"conversions": [{"id": "1002", "externalID": "c-17", "amount": "5", "currency": "USD"}]}`)
	route(a, operation("Conversions", "listConversions", "GET", "/conversions", "List conversions, by owner and id"),
		func(ctx context.Context, actor accounts.Actor, in *conversionsInput) (*body[conversions.Page], error) {
			return answer(a.Conversions.List(ctx, actor, in.Filter, in.Cursor, in.Limit))
		})
	route(a, operation("Conversions", "removeConversion", "DELETE", "/conversions/{id}", "Remove a conversion"),
		func(ctx context.Context, actor accounts.Actor, in *conversionInput) (*struct{}, error) {
			return nil, a.Conversions.Delete(ctx, actor, in.Whose, in.ID)
		})
}

func (a *API) addConversion(ctx context.Context, actor accounts.Actor, in *body[conversions.Request]) (*recorded, error) {
	result, err := a.Conversions.RecordOne(ctx, actor, in.Body)
	if result.Outcome == conversions.Created {
		return &recorded{Status: http.StatusCreated, Body: result.Conversion}, err
	}
	return &recorded{Status: http.StatusOK, Body: result.Conversion}, err
}

func (a *API) addConversions(ctx context.Context, actor accounts.Actor, in *body[conversions.Batch]) (*body[ConversionResults], error) {
	results, err := a.Conversions.Record(ctx, actor, in.Body)
	out := ConversionResults{Results: make([]ConversionResult, len(results))}
	for i := range results {
		switch r := &results[i]; {
		case r.Err != nil:
			out.Results[i].Error = ProblemOf(r.Err)
		case in.Body.Conversions[i].Cancelled:
			out.Results[i].Outcome = r.Outcome
		default:
			out.Results[i] = ConversionResult{Outcome: r.Outcome, Conversion: &r.Conversion}
		}
	}
	return answer(out, err)
}
