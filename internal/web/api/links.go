package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
)

// Batch is the body of POST /links/batch.
type Batch struct {
	Links []link.Request `json:"links" maxItems:"1000" nullable:"false"`
}

// BatchResults has one result for each link of a batch, in order.
type BatchResults struct {
	Results []BatchResult `json:"results" nullable:"false"`
}

// BatchResult is a link or an error.
type BatchResult struct {
	Link   *link.View `json:"link,omitempty"`
	Reused bool       `json:"reused,omitempty" doc:"The link existed already."`
	Error  *Problem   `json:"error,omitempty"`
}

// LinkPath names a link in a route.
type LinkPath struct {
	Code   string `path:"code" doc:"Percent-encoded, slashes included."`
	Domain string `query:"domain" doc:"A domain other than the default."`
}

func (p LinkPath) ref() link.Ref { return link.Ref{Domain: p.Domain, Code: p.Code} }

type createInput struct {
	KeyHeader
	Body link.Request
}

type batchInput struct {
	KeyHeader
	Body Batch
}

type created struct {
	Status int
	Body   link.View
}

type listInput struct {
	link.Filter
	Repeated
	Paging
}

type lookupInput struct {
	ShortURL string `query:"shortURL" required:"true"`
}

type editInput struct {
	LinkPath
	Body link.Edit
}

func operation(tag, id, method, path, summary string) huma.Operation {
	return huma.Operation{Tags: []string{tag}, OperationID: id, Method: method, Path: path, Summary: summary}
}

func (a *API) schemaOf(t reflect.Type) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(t, true, "")
}

func (a *API) linkRoutes() {
	create := operation("Links", "createLink", "POST", "/links", "Make a link")
	create.DefaultStatus = http.StatusCreated
	route(a, keyOptional(create), a.createLink)
	a.huma.OpenAPI().Paths["/links"].Post.Responses["200"] = &huma.Response{
		Description: "An existing link was reused",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: a.schemaOf(reflect.TypeFor[link.View]())}},
	}
	batch := operation("Links", "createLinks", "POST", "/links/batch", "Make up to 1,000 links")
	batch.MaxBodyBytes = maxBatch
	route(a, batch, a.createLinks)
	a.shortenRoute()
	a.lookUpClicksRoute()
	route(a, operation("Links", "listLinks", "GET", "/links", "List links, newest first"),
		func(ctx context.Context, actor accounts.Actor, in *listInput) (*body[link.Page], error) {
			filter, err := in.filter()
			if err != nil {
				return nil, err
			}
			return answer(a.Query.List(ctx, actor, filter, in.Cursor, in.Limit))
		})
	route(a, operation("Links", "getLink", "GET", "/links/{code}", "Get a link"),
		func(ctx context.Context, actor accounts.Actor, in *LinkPath) (*body[link.View], error) {
			return answer(a.Links.Get(ctx, actor, in.ref()))
		})
	route(a, operation("Links", "lookUpLink", "GET", "/lookup", "Get a link by its whole short URL"),
		func(ctx context.Context, actor accounts.Actor, in *lookupInput) (*body[link.View], error) {
			return answer(a.Links.Lookup(ctx, actor, in.ShortURL))
		})
	route(a, operation("Links", "editLink", "PATCH", "/links/{code}", "Change a link"),
		func(ctx context.Context, actor accounts.Actor, in *editInput) (*body[link.View], error) {
			return answer(a.Links.Edit(ctx, actor, in.ref(), in.Body))
		})
	route(a, operation("Links", "deleteLink", "DELETE", "/links/{code}", "Delete a link; needs --mutable-links"),
		func(ctx context.Context, actor accounts.Actor, in *LinkPath) (*struct{}, error) {
			return nil, a.Links.Delete(ctx, actor, in.ref())
		})
}

func (a *API) createLink(ctx context.Context, actor accounts.Actor, in *createInput) (*created, error) {
	if err := in.applyTo(&in.Body); err != nil {
		return nil, err
	}
	result, err := a.Links.CreateOne(ctx, actor, in.Body)
	if result.Reused {
		return &created{Status: http.StatusOK, Body: result.Link}, err
	}
	return &created{Status: http.StatusCreated, Body: result.Link}, err
}

func (a *API) createLinks(ctx context.Context, actor accounts.Actor, in *batchInput) (*body[BatchResults], error) {
	if in.Body.Links == nil {
		return nil, errNoLinksInBody.New().In("links")
	}
	in.applyToBatch(in.Body.Links)
	results, err := a.Links.Create(ctx, actor, in.Body.Links)
	return answer(batchResults(results), err)
}

func batchResults(results []links.Result) BatchResults {
	out := BatchResults{Results: make([]BatchResult, len(results))}
	for i := range results {
		if r := &results[i]; r.Err != nil {
			out.Results[i].Error = ProblemOf(r.Err)
		} else {
			out.Results[i] = BatchResult{Link: &r.Link, Reused: r.Reused}
		}
	}
	return out
}
