package api

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"mime/multipart"
	"net/url"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

const shortenPath = "/data/shorten"

// Destination is the body of POST /data/shorten.
type Destination struct {
	LongURL string `json:"longURL" example:"https://example.com/a/long/path"`
}

type shortenInput struct {
	KeyHeader
	RawBody []byte
	// contentType is read by Resolve, as OpenAPI allows no such parameter.
	contentType string
}

// Resolve implements huma.Resolver.
func (in *shortenInput) Resolve(ctx huma.Context) []error {
	in.contentType = ctx.Header("Content-Type")
	return nil
}

func (a *API) shortenRoute() {
	route(a, keyOptional(operation("Links", "shorten", "POST", shortenPath, "Shorten a URL sent as JSON or a form")),
		func(ctx context.Context, actor accounts.Actor, in *shortenInput) (*body[link.View], error) {
			longURL, err := in.longURL()
			if err != nil {
				return nil, err
			}
			result, err := a.Links.CreateOne(ctx, actor, link.Request{LongURL: longURL, IdempotencyKey: in.key()})
			return answer(result.Link, err)
		})
	media := &huma.MediaType{Schema: a.schemaOf(reflect.TypeFor[Destination]())}
	a.huma.OpenAPI().Paths[shortenPath].Post.RequestBody.Content = map[string]*huma.MediaType{
		"application/json": media, "application/x-www-form-urlencoded": media, "multipart/form-data": media,
	}
}

func (in *shortenInput) longURL() (string, error) {
	media, parameters, _ := mime.ParseMediaType(in.contentType)
	if media == "application/json" || bytes.HasPrefix(bytes.TrimSpace(in.RawBody), []byte("{")) {
		var d Destination
		if err := decode(in.RawBody, &d); err != nil {
			return "", bodyError(err.Error())
		}
		return d.LongURL, nil
	}
	form, err := url.ParseQuery(string(in.RawBody))
	if media == "multipart/form-data" {
		var parts *multipart.Form
		if parts, err = multipart.NewReader(bytes.NewReader(in.RawBody), parameters["boundary"]).ReadForm(maxRequest); err == nil {
			form = parts.Value
		}
	}
	if err != nil {
		return "", errUnreadableForm.New(err.Error())
	}
	for name, values := range form {
		if name != "longURL" || len(values) > 1 {
			return "", errUnknownFormField.New(name).In(fmt.Sprintf("%.60s", name))
		}
	}
	return form.Get("longURL"), nil
}
