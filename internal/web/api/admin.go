package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/certificates"
	"duan/internal/service/domains"
	"duan/internal/store/audit"
)

// DomainList is the answer of GET /domains.
type DomainList struct {
	Domains []domains.Domain `json:"domains" nullable:"false"`
}

// BanBatch is the body of POST /bans/batch.
type BanBatch struct {
	Bans []abuse.NewBan `json:"bans" maxItems:"1000" nullable:"false"`
}

// BanResults has one result for each ban of a batch, in order.
type BanResults struct {
	Results []BanResult `json:"results" nullable:"false"`
}

// BanResult is a ban or an error.
type BanResult struct {
	Ban   *abuse.Ban `json:"ban,omitempty"`
	Error *Problem   `json:"error,omitempty"`
}

// ReportBan is the body of POST /reports/{id}/ban.
type ReportBan struct {
	By     abuse.Reach `json:"by" enum:"code,url,host,user"`
	Target string      `json:"target,omitempty" doc:"With url or host: which of the link's destinations, or which host. With user: which of the report's authors. Needed if they differ."`
}

// Paging is what routes take whose answers come in pages.
type Paging struct {
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// IDPath names one of a collection in a route.
type IDPath struct {
	ID string `path:"id" maxLength:"1000"`
}

type bansInput struct {
	Host   string `query:"host" doc:"This, url, code and user each find the one ban that names exactly that."`
	URL    string `query:"url"`
	Code   string `query:"code"`
	Domain string `query:"domain"`
	User   string `query:"user"`
	Paging
}

type domainEditInput struct {
	IDPath
	Body domains.DomainEdit
}

type reportBanInput struct {
	IDPath
	Body ReportBan
}

// adds registers a route that takes a body and makes something of it.
func adds[In, Out any](a *API, op huma.Operation, add func(context.Context, accounts.Actor, In) (Out, error)) {
	op.DefaultStatus = http.StatusCreated
	route(a, op, func(ctx context.Context, actor accounts.Actor, in *body[In]) (*body[Out], error) {
		return answer(add(ctx, actor, in.Body))
	})
}

// removes registers a route that removes what its path names.
func removes(a *API, op huma.Operation, remove func(context.Context, accounts.Actor, string) error) {
	route(a, op, func(ctx context.Context, actor accounts.Actor, in *IDPath) (*struct{}, error) {
		return nil, remove(ctx, actor, in.ID)
	})
}

func (a *API) adminRoutes() {
	adds(a, operation("Domains", "addDomain", "POST", "/domains", "Add a short domain"), a.Domains.AddDomain)
	route(a, operation("Domains", "listDomains", "GET", "/domains", "List the further domains"),
		func(ctx context.Context, actor accounts.Actor, _ *struct{}) (*body[DomainList], error) {
			domains, err := a.Domains.Domains(ctx, actor)
			return answer(DomainList{domains}, err)
		})
	route(a, operation("Domains", "editDomain", "PATCH", "/domains/{id}", "Change a domain's team, and where its root and unknown codes lead"),
		func(ctx context.Context, actor accounts.Actor, in *domainEditInput) (*body[domains.Domain], error) {
			return answer(a.Domains.EditDomain(ctx, actor, in.ID, in.Body))
		})
	giveExample[domains.DomainEdit](a, `{"homeURL": "https://example.com/"}`)
	removes(a, operation("Domains", "removeDomain", "DELETE", "/domains/{id}", "Remove a domain that has no links"), a.Domains.RemoveDomain)
	route(a, operation("Domains", "listCertificates", "GET", "/certificates", "List each domain's automatic certificate, or why it has none"),
		func(ctx context.Context, actor accounts.Actor, in *Paging) (*body[certificates.Page], error) {
			return answer(a.Certificates.List(ctx, actor, in.Cursor, in.Limit))
		})

	adds(a, operation("Bans", "addBan", "POST", "/bans", "Ban a host, URL prefix, code or user"), a.Abuse.AddBan)
	batch := operation("Bans", "addBans", "POST", "/bans/batch", "Add up to 1,000 bans")
	batch.MaxBodyBytes = maxBatch
	route(a, batch, a.addBans)
	route(a, operation("Bans", "listBans", "GET", "/bans", "List the bans"),
		func(ctx context.Context, actor accounts.Actor, in *bansInput) (*body[abuse.BanPage], error) {
			like := abuse.NewBan{Host: in.Host, URL: in.URL, Code: in.Code, Domain: in.Domain, User: in.User}
			return answer(a.Abuse.Bans(ctx, actor, like, in.Cursor, in.Limit))
		})
	removes(a, operation("Bans", "removeBan", "DELETE", "/bans/{id}", "Lift a ban"), a.Abuse.RemoveBan)

	route(a, operation("Reports", "listReports", "GET", "/reports", "List reports of abuse, newest first"),
		func(ctx context.Context, actor accounts.Actor, in *Paging) (*body[abuse.ReportPage], error) {
			return answer(a.Abuse.ListReports(ctx, actor, in.Cursor, in.Limit))
		})
	ban := operation("Reports", "banReported", "POST", "/reports/{id}/ban", "Ban what a report is about, and remove the report")
	ban.DefaultStatus = http.StatusCreated
	route(a, ban, func(ctx context.Context, actor accounts.Actor, in *reportBanInput) (*body[abuse.Ban], error) {
		return answer(a.Abuse.BanReported(ctx, actor, in.ID, in.Body.By, in.Body.Target))
	})
	removes(a, operation("Reports", "dismissReport", "DELETE", "/reports/{id}", "Dismiss a report"), a.Abuse.DismissReport)

	const sqlite = "application/vnd.sqlite3"
	backup := operation("Transfer", "backup", "GET", "/backup", "Get a consistent copy of a SQLite store")
	route(a, gives(backup, &huma.Schema{Type: "string", Format: "binary"}, sqlite),
		func(_ context.Context, actor accounts.Actor, _ *struct{}) (*huma.StreamResponse, error) {
			return a.stream(sqlite, func(ctx context.Context, w io.Writer) error { return a.Backups.Backup(ctx, actor, w) }), nil
		})

	route(a, operation("Audit", "auditLog", "GET", "/audit", "Read the audit log, newest first"),
		func(ctx context.Context, actor accounts.Actor, in *Paging) (*body[audit.Page], error) {
			return answer(a.Abuse.AuditLog(ctx, actor, in.Cursor, in.Limit))
		})
}

func (a *API) addBans(ctx context.Context, actor accounts.Actor, in *body[BanBatch]) (*body[BanResults], error) {
	results, err := a.Abuse.AddBans(ctx, actor, in.Body.Bans)
	out := BanResults{Results: make([]BanResult, len(results))}
	for i := range results {
		if r := &results[i]; r.Err != nil {
			out.Results[i].Error = ProblemOf(r.Err)
		} else {
			out.Results[i].Ban = &r.Ban
		}
	}
	return answer(out, err)
}
