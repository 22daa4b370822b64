// Package widget has the parts that the pages of several subjects show: a link's row, filters, a
// report with its period, and the list of shared pages.
package widget

import (
	"duan/internal/link"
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

// Row returns a link, ready for those templates.
func (rq *Kit) Row(v link.View) Row { return Row{rq, v} }
