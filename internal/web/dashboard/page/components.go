package page

import (
	"html"
	"html/template"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"

	"duan/internal/lib/money"
)

// icons are outlines on a grid of 24.
var icons = map[string]string{
	"add":      "M12 5v14M5 12h14",
	"link":     "M9 7H7a5 5 0 0 0 0 10h2m6-10h2a5 5 0 0 1 0 10h-2m-7-5h8",
	"send":     "M21 4 3 11l7 3 3 7zM10 14l5-5",
	"chart":    "M6 19v-6m6 6V5m6 14V9",
	"sheet":    "M4 5h16v14H4zm0 5h16M10 5v14",
	"shield":   "m12 3 8 3v6c0 4-3 7-8 9-5-2-8-5-8-9V6z",
	"code":     "m8 7-5 5 5 5m8-10 5 5-5 5",
	"person":   "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c0-8 16-8 16 0",
	"upload":   "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
	"download": "M12 4v12m-5-5 5 5 5-5M4 16v4h16v-4",
	"more":     "M4 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0m7 0a1 1 0 1 0 2 0 1 1 0 1 0-2 0m7 0a1 1 0 1 0 2 0 1 1 0 1 0-2 0",
	"filter":   "M4 7h16M7 12h10m-7 5h4",
	"calendar": "M4 6h16v14H4zm0 5h16M8 3v4m8-4v4",
	"close":    "m7 7 10 10m0-10L7 17",
	"pencil":   "m4 20 1-5L16 4l4 4L9 19zm10-14 4 4",
	"bell":     "M6 17v-6a6 6 0 0 1 12 0v6l2 1H4zm4 4h4",
	"cart":     "M3 4h3l2 11h10l2-8H7m2 12v1m8-1v1",
	"share":    "M12 15V3M8 7l4-4 4 4M7 11H5v10h14V11h-2",
	"direct":   "M5 12h14m-6-6 6 6-6 6",
	"mobile":   "M7 3h10v18H7zm4 15h2",
	"tablet":   "M5 3h14v18H5zm6 15h2",
	"desktop":  "M3 5h18v11H3zm6 15h6m-3-4v4",
	"tv":       "M3 8h18v11H3zm5-5 4 5 4-5",
	"sms":      "M4 5h16v11h-9l-5 4v-4H4z",
	"email":    "M3 6h18v12H3zm0 1 9 6 9-6",
	"place":    "M12 21c-9-9-8-18 0-18s9 9 0 18m-2-11a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
}

// HasIcon reports whether there is an icon of that name.
func HasIcon(name string) bool { return icons[name] != "" }

func icon(name string) template.HTML {
	return template.HTML(`<svg viewBox="0 0 24 24" aria-hidden="true"><path d="` + icons[name] + `"/></svg>`)
}

// figure returns one entry of a list of large figures. Its id may be empty.
func figure(id, label, value string) template.HTML {
	if id != "" {
		id = ` id="` + html.EscapeString(id) + `"`
	}
	return template.HTML("<div><dt>" + html.EscapeString(label) + "</dt><dd" + id + ">" + html.EscapeString(value) + "</dd></div>")
}

// Money writes sums with their thousands marked, a line for each currency.
func Money(sums money.Sums) string {
	if len(sums) == 0 {
		return "0"
	}
	lines := make([]string, len(sums))
	for i, sum := range sums {
		whole := humanize.BigComma(sum.Decimal().Abs().BigInt())
		if sum.IsNegative() {
			whole = "-" + whole
		}
		if _, places, found := strings.Cut(sum.Amount, "."); found {
			whole += "." + places
		}
		lines[i] = strings.TrimSpace(whole + " " + sum.Currency)
	}
	return strings.Join(lines, "\n")
}

// number marks the thousands of any whole number, or of what a pointer to one holds.
func number(value reflect.Value) string { return humanize.Comma(reflect.Indirect(value).Int()) }
