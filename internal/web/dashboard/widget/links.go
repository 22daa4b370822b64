package widget

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"duan/internal/files/export"
	"duan/internal/link"
	"duan/internal/service/batch"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/httpx"
)

// CampaignPath returns the address of a campaign's page.
func (rq *Kit) CampaignPath(owner, name string) string { return rq.BelowCampaign(owner, name, "") }

// BelowCampaign returns the address of a page below a campaign's, such as /compare.
func (rq *Kit) BelowCampaign(owner, name, below string) string {
	query := url.Values{"owner": {owner}}
	if name == "." || name == ".." { // Browsers take these out of a path.
		query.Set("name", name)
		name = "-"
	}
	return page.WithQuery(rq.Path("campaigns/"+url.PathEscape(name)+below), query)
}

// SendLinks answers with a file of the links that read passes to write.
func (rq *Kit) SendLinks(name string, format export.Format, read func(write func([]link.Record) error) error) error {
	rq.Attach(name + "." + string(format))
	err := httpx.Download(rq.Writer, format.MediaType(), func(w io.Writer) error {
		exporter := export.Writer{Format: format, Out: w}
		if err := read(exporter.Write); err != nil {
			return err
		}
		return exporter.Write(nil)
	})
	rq.Writer.Header().Del("Content-Disposition") // an error is a page
	return err
}

func (rq *Kit) LinkFilter() (link.Filter, error) { return link.ReadFilter(rq.URL.Query()) }

// Filtered returns the address of the links that have a tag, a channel or an external id.
func (rq *Kit) Filtered(name, value string) string {
	return page.WithQuery(rq.Path("links"), url.Values{name: {value}})
}

// Readable returns a short URL without its scheme and escapes.
func (rq *Kit) Readable(v link.View) string { return rq.ReadableRef(v.Ref()) }

// AllMatching returns the address at which to change all the links of this list.
func (rq *Kit) AllMatching() string {
	query := batch.WhereOf(rq.URL.Query()).Query()
	for name, values := range query {
		query[name] = slices.DeleteFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" })
	}
	if rq.IsAdmin() && rq.Session.Team == 0 && len(query["owner"])+len(query["team"]) == 0 {
		query.Set("owner", link.AllOwners) // That is what an admin's list shows.
	}
	return page.WithQuery(rq.Path("links/edit"), query)
}
