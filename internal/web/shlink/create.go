package shlink

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

type creation struct {
	settings
	CustomSlug   string `json:"customSlug"`
	FindIfExists bool   `json:"findIfExists"`
	// ShortCodeLength comes as a number, or from Shlink's form as text.
	ShortCodeLength json.Number `json:"shortCodeLength"`
}

func (a *API) createShortURL(ctx context.Context, c *call) error {
	body, err := readBody[creation](c)
	if err != nil {
		return err
	}
	view, err := a.create(ctx, c, &body)
	if err != nil {
		return err
	}
	return answer(c, a.show(view))
}

// shorten makes a link from a URL alone, for bookmarklets and other simple clients.
func (a *API) shorten(ctx context.Context, c *call) error {
	format := c.query.choice("format", "json", "txt")
	if c.query.err != nil {
		return c.query.err
	}
	view, err := a.create(ctx, c, &creation{settings: settings{LongURL: new(c.query.text("longUrl"))}})
	if err != nil {
		return err
	}
	if format == "json" {
		return answer(c, a.show(view))
	}
	c.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(c.w, view.ShortURL) // only a client that has gone can fail it
	return nil
}

func (a *API) create(ctx context.Context, c *call, body *creation) (link.View, error) {
	body.CustomSlug = tidySlug(body.CustomSlug)
	c.subject.CustomSlug = body.CustomSlug
	c.subject.Domain = body.Domain.Value
	if body.LongURL == nil {
		return link.View{}, badValue("longUrl", "given")
	}
	if body.ShortCodeLength != "" && body.CustomSlug == "" {
		return link.View{}, errCodeLength.New().In("shortCodeLength")
	}
	edit, err := a.editOf(&body.settings, nil)
	if err != nil {
		return link.View{}, err
	}
	request := link.Request{
		LongURL: *body.LongURL,
		Alias:   body.CustomSlug,
		Domain:  domainName(body.Domain.Value),
		Reuse:   &body.FindIfExists,
		Settings: link.Settings{
			Title:        edit.Title.Value,
			Tags:         edit.Tags.Value,
			ForwardQuery: body.forwardsQuery(),
			StartsAt:     edit.StartsAt.Value,
			ExpiresAt:    edit.ExpiresAt.Value,
			MaxVisits:    edit.MaxVisits.Value,
		},
	}
	result, err := a.services.Links.CreateOne(ctx, c.actor, request)
	if body.FindIfExists && fault.Is(err, fault.AliasTaken) {
		// Reuse passes over some links that Shlink would find, such as imported ones.
		holder, findErr := a.services.Links.Get(ctx, c.actor, link.Ref{Domain: request.Domain, Code: request.Alias})
		if findErr == nil && fulfils(&holder, &request) {
			return holder, nil
		}
	}
	return result.Link, err
}

// fulfils reports whether a link works, and has a request's destination, limits and tags.
func fulfils(v *link.View, request *link.Request) bool {
	isMissing := func(tag string) bool { return !slices.Contains(foldTags(v.Tags, nil), tag) }
	return (v.Status == link.StatusActive || v.Scheduled) && !v.HasPassword &&
		v.LongURL == request.LongURL &&
		v.StartsAt.Equal(request.StartsAt) &&
		v.ExpiresAt.Equal(request.ExpiresAt) &&
		v.MaxVisits == request.MaxVisits &&
		!slices.ContainsFunc(request.Tags, isMissing)
}

// forwardsQuery follows Shlink, whose links do so unless told otherwise. In duan only
// those to the web can.
func (body *creation) forwardsQuery() bool {
	if body.ForwardQuery != nil {
		return *body.ForwardQuery
	}
	_, err := link.CleanURL(*body.LongURL, link.Schemes{"http", "https"})
	return err == nil
}
