package abuse

import (
	"context"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/outbox"
)

// MaxReason is the most characters in a report's reason.
const MaxReason = 500

// Report is a visitor's complaint about a link. It says nothing of the visitor.
type Report struct {
	audit.Stamp
	Code      string   `json:"code"`
	Domain    string   `json:"domain,omitempty"`
	ShortURL  string   `json:"shortURL"`
	LongURL   string   `json:"longURL" doc:"Where the link went when it was reported."`
	OtherURLs []string `json:"otherURLs,omitempty" doc:"Where its rules and fallback went."`
	Reason    string   `json:"reason"`
	Owner     string   `json:"owner,omitempty" doc:"The user or team that has the link."`
	Authors   []string `json:"authors,omitempty" doc:"The user who made the link, and then any others who gave it a destination. A ban by user names one of them."`
	// Anonymous is set if the maker stands for everyone who has no key.
	Anonymous bool `json:"-"`

	ownerID   link.Owner
	authorIDs []link.Owner
}

func (r *Report) ref() link.Ref { return link.Ref{Domain: r.Domain, Code: r.Code} }

// Destinations returns everywhere that the link went, LongURL first.
func (r *Report) Destinations() []string { return append([]string{r.LongURL}, r.OtherURLs...) }

// reportRecord is a report as it is stored. The owner is named when it is read.
type reportRecord struct {
	Report
	// Both are absent from a report of format 1 or 2.
	StoredUnder link.Owner   `json:"storedUnder,omitempty"`
	AuthorIDs   []link.Owner `json:"authorIDs,omitempty"`
}

func (r reportRecord) report() Report {
	r.ownerID, r.authorIDs = r.StoredUnder, r.AuthorIDs
	return r.Report
}

// ReportPage is a part of the reports, newest first.
type ReportPage struct {
	Reports []Report `json:"reports" nullable:"false"`
	Next    string   `json:"next,omitempty"`
}

// Reports is the last 10,000 reports of the last 90 days.
type Reports struct {
	events *audit.Events[reportRecord]
	site   *link.Site
	outbox *outbox.Outbox
}

// NewReports returns the reports in a store.
func NewReports(records store.Records, site *link.Site, now func() time.Time) *Reports {
	return &Reports{site: site, events: audit.NewEvents[reportRecord](records, store.KindReport, 10_000, 90*24*time.Hour, now)}
}

// AnnounceTo has new reports cause events. Call it before any is added.
func (r *Reports) AnnounceTo(o *outbox.Outbox) { r.outbox = o }

// Add files a report. Line breaks in the reason become spaces.
func (r *Reports) Add(ctx context.Context, l *link.Link, reason string) error {
	reason, err := link.CleanText("reason", strings.Join(strings.Fields(reason), " "), MaxReason)
	if err != nil {
		return err
	}
	report := Report{Stamp: r.events.Stamp(), Code: l.Code, Domain: l.Domain, ShortURL: r.site.ShortURL(l.Ref), LongURL: l.LongURL, Reason: reason}
	report.OtherURLs = l.OtherDestinations()
	return r.outbox.Report(ctx, l.Ref, report.ID, report.Time, func() error {
		return r.events.Add(ctx, report.ID, reportRecord{Report: report, StoredUnder: l.Owner, AuthorIDs: l.Authors()})
	})
}

// Get returns one report.
func (r *Reports) Get(ctx context.Context, id string) (Report, error) {
	record, err := r.events.Get(ctx, id)
	return record.report(), err
}

// Remove deletes a report.
func (r *Reports) Remove(ctx context.Context, report Report) error {
	return r.events.Remove(ctx, report.ID)
}

// Reported returns the links that have a report.
func (r *Reports) Reported(ctx context.Context) (map[link.Ref]bool, error) {
	reported := make(map[link.Ref]bool)
	err := r.events.Each(ctx, func(record reportRecord) error {
		reported[record.ref()] = true
		return nil
	})
	return reported, err
}

// Erase removes the reports on links, since each holds its link's destination.
func (r *Reports) Erase(ctx context.Context, rows []*store.Row) error {
	erased := make(map[link.Ref]bool, len(rows))
	for _, row := range rows {
		erased[row.Ref] = true
	}
	return r.events.Each(ctx, func(record reportRecord) error {
		if !erased[record.ref()] {
			return nil
		}
		return r.events.Remove(ctx, record.ID)
	})
}

// Page returns a page of reports.
func (r *Reports) Page(ctx context.Context, cursor string, limit int) (ReportPage, error) {
	records, next, err := r.events.Page(ctx, cursor, limit)
	page := ReportPage{Reports: make([]Report, len(records)), Next: next}
	for i, record := range records {
		page.Reports[i] = record.report()
	}
	return page, err
}

// Trim removes the reports that are too old or too many.
func (r *Reports) Trim(ctx context.Context) error { return r.events.Trim(ctx) }
