package filepages

import (
	"duan/internal/files/jobs"
	"duan/internal/files/orders"
	"duan/internal/files/parse"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// ordersJobData is the page of a sheet of orders.
type ordersJobData struct {
	jobs.Job
	ColumnFields, Choices, Reading []form.Field
}

func (rq *request) orderOptions() orders.Options {
	return orders.Options{
		IDColumn:     rq.Text("idColumn"),
		OrderColumn:  rq.Text("orderColumn"),
		AmountColumn: rq.Text("amountColumn"),
		TimeColumn:   rq.Text("timeColumn"),
		StatusColumn: rq.Text("statusColumn"),
		RefundColumn: rq.Text("refundColumn"),
		Currency:     rq.Text("currency"),
		Decimal:      rq.Text("decimal"),
		SumLines:     rq.Text("lines") == "sum",
		Replace:      rq.Text("changed") == "replace",
		DateOptions:  parse.DateOptions{DateOrder: rq.Text("dateOrder"), Zone: rq.Text("tz")},
		Options:      rq.sheetOptions(),
	}
}

func (rq *request) showOrdersJob(job jobs.Job) error {
	o := &job.Orders.Options
	text := func(name string, label i18n.Message, value string) form.Field {
		return rq.FieldFor(name, "text", label).Or(value)
	}
	lines := rq.FieldFor("lines", "select", i18n.Message("Amounts on an order's lines")).
		Offer("", rq.Say(i18n.Message("Are its total"))).Offer("sum", rq.Say(i18n.Message("Are added up")))
	if o.SumLines {
		lines = lines.Or("sum")
	}
	changed := rq.FieldFor("changed", "select", i18n.Message("Orders that have changed")).
		Offer("", rq.Say(i18n.Message("Stop the upload"))).Offer("replace", rq.Say(i18n.Message("Replace those stored")))
	if o.Replace {
		changed = changed.Or("replace")
	}
	job.Options.DateOptions = o.DateOptions
	decimal := rq.detected("decimal", i18n.Message("Decimal mark")).Offer("point", "1,234.50").Offer("comma", "1.234,50")
	return show(rq, "orders-job", "files", ordersJobData{
		Job: job,
		ColumnFields: []form.Field{
			text("orderColumn", i18n.Message("Order number"), o.OrderColumn),
			text("idColumn", i18n.Message("Customer"), o.IDColumn),
			text("amountColumn", i18n.Message("Amount"), o.AmountColumn),
			text("timeColumn", i18n.Message("Time"), o.TimeColumn),
			text("statusColumn", i18n.Message("Status"), o.StatusColumn),
			text("refundColumn", i18n.Message("Refund"), o.RefundColumn),
		},
		Choices: []form.Field{text("currency", i18n.Message("Currency"), o.Currency), decimal.Or(o.Decimal), lines, changed},
		Reading: rq.readingFields(&job),
	})
}

var orderColumnLabels = map[string]i18n.Message{
	string(orders.Order): i18n.Message("Order number"), string(orders.Customer): i18n.Message("Customer"),
	string(orders.Amount): i18n.Message("Amount"), string(orders.Time): i18n.Message("Time"),
	string(orders.Currency): i18n.Message("Currency"), string(orders.Refund): i18n.Message("Refund"),
	string(orders.Status): i18n.Message("Status"), string(orders.Payment): i18n.Message("Status"),
	string(orders.CancelledAt): i18n.Message("Cancelled"),
}

// OrderColumn words what a column of orders is used as.
func (rq *request) OrderColumn(use string) string { return rq.Say(orderColumnLabels[use]) }
