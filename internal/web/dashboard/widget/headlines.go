package widget

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"duan/internal/lib/money"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// headline is one of a report's large figures.
type headline struct {
	ID    string
	Label i18n.Message
	Value string
	// Change is from the period before, such as +12%. It is empty if there is nothing to compare with.
	Change string
	Fell   bool
}

func (h headline) changedFrom(before, now decimal.Decimal) headline {
	if before.IsPositive() {
		percent := math.Round(100 * now.Sub(before).Div(before).InexactFloat64())
		h.Change, h.Fell = fmt.Sprintf("%+d%%", int64(percent)), percent < 0
	}
	return h
}

func counted(id string, label i18n.Message, now, before int64) headline {
	h := headline{ID: id, Label: label, Value: humanize.Comma(now)}
	return h.changedFrom(decimal.NewFromInt(before), decimal.NewFromInt(now))
}

// headlines compares a report with the period before. earlier may be nil.
func (rq *Kit) headlines(r *Report, earlier *stats.Report) []headline {
	if earlier == nil {
		earlier = new(stats.Report)
	}
	all := []headline{counted("clicks", i18n.Message("Clicks"), r.Clicks+r.Imported, earlier.Clicks)}
	if r.Visitors != nil {
		var before int64
		if earlier.Visitors != nil {
			before = *earlier.Visitors
		}
		all = append(all, counted("visitors", i18n.Message("Visitors, each once a day"), *r.Visitors, before))
	}
	if r.HasSales() {
		all = append(all,
			counted("period-conversions", i18n.Message("Conversions"), r.Conversions, earlier.Conversions),
			revenue(r.Revenue, earlier.Revenue))
	}
	if r.Fallbacks > 0 {
		all = append(all, counted("fallbacks", i18n.Message("Sent to the fallback"), r.Fallbacks, 0))
	}
	if r.Bots > 0 {
		all = append(all, counted("not-counted", i18n.Message("Bots, counted apart"), r.Bots, 0))
	}
	return all
}

// revenue has a change only if both periods are in one currency.
func revenue(now, before money.Sums) headline {
	h := headline{ID: "period-revenue", Label: i18n.Message("Revenue"), Value: page.Money(now)}
	if len(now) != 1 || len(before) != 1 || now[0].Currency != before[0].Currency {
		return h
	}
	return h.changedFrom(before[0].Decimal(), now[0].Decimal())
}
