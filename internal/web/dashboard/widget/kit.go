// Package widget has the parts that the pages of several subjects show: a link's row, filters, a
// report with its period, and the list of shared pages.
package widget

import (
	"duan/internal/link"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
)

// Kit adds to a View the methods that those parts' templates call.
type Kit struct {
	*page.View
}

// Row is what the templates that show one link are given.
type Row struct {
	*Kit
	Data link.View
}

// Ranked is Row with the clicks of a period.
func (rq *Kit) Ranked(r stats.Ranked) Row {
	r.Link.Clicks, r.Link.ImportedClicks = r.Clicks, 0
	return rq.Row(r.Link)
}

// Row returns a link, ready for those templates.
func (rq *Kit) Row(v link.View) Row { return Row{rq, v} }
