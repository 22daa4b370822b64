package visits

import (
	"context"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/cache"
	"duan/internal/node/once"
)

// preview shows where a link goes, and takes reports of abuse. It counts nothing.
func (s *Service) preview(ctx context.Context, v *Visit, entry *cache.Entry) Answer {
	if err := entry.CheckFormat(); err != nil {
		return s.refusal(err)
	}
	destination := s.destination(v, entry)
	switch {
	case destination != "" && s.isUsedUp(entry):
		return usedUp
	case destination == "" || !entry.Active(s.now):
		return gone
	}
	answer := Answer{Status: 200, Page: PagePreview, Preview: &Preview{ShortURL: s.site.ShortURL(entry.Ref)}}
	answer.Preview.SpendsVisit = entry.MaxVisits > 0 && entry.PasswordHash == ""
	if entry.ForwardQuery {
		answer.Preview.ShortURL = link.WithQuery(answer.Preview.ShortURL, v.Query)
	}
	if !entry.Hidden() {
		answer.Preview.Destination, answer.Preview.Host = destination, link.SplitURL(destination).Host
	}
	if v.Method != "POST" {
		return answer
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	reason := v.field("reason")
	if strings.TrimSpace(reason) == "" {
		// A form sent here by mistake, or by a program that tries every form.
		answer.Status, answer.Preview.Refused = 422, reason
		return answer
	}
	err := s.limits.Report(ctx, s.address(v))
	if err == nil {
		err = s.report(ctx, v, entry, reason)
	}
	switch {
	case err == nil:
		return Answer{Status: 200, Page: PageReported}
	case fault.Is(err, fault.InvalidField):
		answer.Status, answer.Preview.Refused = 422, reason
		return answer
	default:
		return s.refusal(err)
	}
}

// report files a report, unless the same form has just done so.
func (s *Service) report(ctx context.Context, v *Visit, entry *cache.Entry, reason string) error {
	token := once.Token(v.field(TokenField))
	if token == "" {
		return s.reports.Add(ctx, &entry.Link, reason)
	}
	key := token.Key("report", string(entry.ID), reason)
	_, _, err := once.Do(ctx, s.forms, key, time.Hour, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, s.reports.Add(ctx, &entry.Link, reason)
	})
	return err
}
