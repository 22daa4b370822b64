package dashboard

import (
	"io"
	"time"

	"duan/internal/link"
	"duan/internal/service/stats"
	"duan/internal/web/httpx"
)

// latestClicks is how many a link's page shows.
const latestClicks = 20

// clickRow is a click in the page's language.
type clickRow struct {
	Time string
	Bot  bool
	// Cells are not shown for a bot.
	Cells []clickCell
}

type clickCell struct {
	Heading, Value string
}

// latest is a link's latest clicks.
type latest struct {
	Rows []clickRow
	// CutShort is set if time ran out before there were enough.
	CutShort bool
}

// latestOf returns none if clicks are not kept.
func (rq *request) latestOf(ref link.Ref) (latest, error) {
	if rq.d.Clicks.Keep() == 0 {
		return latest{}, nil
	}
	found, err := rq.d.Clicks.Latest(rq.Context(), rq.actor(), stats.ClickSearch{Link: &ref, Limit: latestClicks})
	rows := make([]clickRow, len(found.Clicks))
	for i, c := range found.Clicks {
		rows[i] = clickRow{Time: rq.exactly(c.Time), Bot: c.Bot}
		for _, d := range stats.OfVisitor() {
			names := d.Breakdown()
			cell := clickCell{Heading: word(rq.Language, names.Field), Value: shareName(rq.Language, names.List, c.Values[d])}
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	return latest{Rows: rows, CutShort: !found.All && len(rows) < latestClicks}, err
}

// exactly is When, to the second.
func (rq *request) exactly(t time.Time) string { return t.In(rq.Zone).Format(time.DateTime) }

// downloadClicks answers with all the kept clicks of a link.
func (d *Dashboard) downloadClicks(rq *request) error {
	ref := rq.ref()
	rq.attach("single-clicks-" + rq.now().Format(time.DateOnly) + ".csv")
	err := httpx.Download(rq.w, "text/csv; charset=utf-8", func(w io.Writer) error {
		return d.Clicks.WriteCSV(rq.Context(), rq.actor(), stats.ClickQuery{Code: ref.Code, Domain: ref.Domain}, "", w)
	})
	rq.w.Header().Del("Content-Disposition") // An error is a page.
	return err
}
