package shlink

import (
	"context"
	"slices"
	"strings"

	"duan/internal/link"
	"duan/internal/service/labels"
)

type tagList[T any] struct {
	Tags list[T] `json:"tags"`
}

type tagTotal struct {
	Tag            string  `json:"tag"`
	ShortURLsCount int     `json:"shortUrlsCount"`
	VisitsSummary  summary `json:"visitsSummary"`
	// Capped is duan's own. It is set if only the tag's newest links were counted.
	Capped bool `json:"capped,omitempty"`
}

type renaming struct {
	OldName string `json:"oldName"`
	NewName string `json:"newName"`
}

// tagPage returns the names on the page that a call asks for.
func (a *API) tagPage(ctx context.Context, c *call) ([]string, pagination, error) {
	wanted := c.query.paging(allItems)
	if c.query.err != nil {
		return nil, pagination{}, c.query.err
	}
	names, capped, err := a.services.Tags.Names(ctx, c.actor)
	if err != nil {
		return nil, pagination{}, err
	}
	search := link.Fold(c.query.text("searchTerm"))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(link.Fold(name), search) })
	page, err := wanted.among(len(names), capped)
	return names[page.from:page.to], page, err
}

func (a *API) listTags(ctx context.Context, c *call) error {
	names, page, err := a.tagPage(ctx, c)
	if err != nil {
		return err
	}
	return answer(c, tagList[string]{listOf(page, names, func(name string) string { return name })})
}

func (a *API) tagStats(ctx context.Context, c *call) error {
	names, page, err := a.tagPage(ctx, c)
	if err != nil {
		return err
	}
	totals, err := a.services.Tags.Totals(ctx, c.actor, names)
	if err != nil {
		return err
	}
	return answer(c, tagList[tagTotal]{listOf(page, totals, showTag)})
}

func showTag(t labels.Total) tagTotal {
	return tagTotal{Tag: t.Name, ShortURLsCount: t.Links, VisitsSummary: summaryOf(t.Visits), Capped: t.Capped}
}

func (a *API) renameTag(ctx context.Context, c *call) error {
	body, err := readBody[renaming](c)
	if err != nil {
		return err
	}
	c.subject = subject{Tag: body.OldName, OldName: body.OldName, NewName: body.NewName}
	return c.done(a.services.Tags.Rename(ctx, c.actor, body.OldName, body.NewName))
}

func (a *API) deleteTags(ctx context.Context, c *call) error {
	return c.done(a.services.Tags.Remove(ctx, c.actor, c.query.values["tags[]"]))
}
