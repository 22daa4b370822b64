package api

import (
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/link"
)

// Repeated reads a request's filters. huma would read only the first value of
// each, so the fields that it fills serve the OpenAPI file alone.
type Repeated struct {
	query url.Values
}

// Resolve implements huma.Resolver.
func (r *Repeated) Resolve(ctx huma.Context) []error {
	target := ctx.URL()
	r.query = target.Query()
	return nil
}

func (r *Repeated) filter() (link.Filter, error) { return link.ReadFilter(r.query) }

// GroupQuery is the filters that statistics take.
type GroupQuery struct {
	Tag      string `query:"tag" doc:"Repeat it for links that have all of several tags."`
	Channel  string `query:"channel"`
	LongURL  string `query:"longURL" doc:"A whole destination."`
	Campaign string `query:"campaign"`
	link.Whose
}
