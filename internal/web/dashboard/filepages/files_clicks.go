package filepages

import (
	"duan/internal/files/jobs"
	"duan/internal/files/results"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// clicksJobData is the page of a sheet that gets its clicks.
type clicksJobData struct {
	jobs.Job
	Choices, Reading []form.Field
	// Rows are the buttons that choose which rows to keep.
	Rows []fact
}

func (rq *request) clickOptions() results.Options {
	return results.Options{
		Only:     results.Outcome(rq.Text("only")),
		Columns:  rq.TextList("columns"),
		Zone:     rq.Text("tz"),
		Header:   rq.Text("header") == "yes",
		NoHeader: rq.Text("header") == "no",
		Options:  rq.sheetOptions(),
	}
}

func (rq *request) showClicksJob(job jobs.Job) error {
	o := &job.ClickOptions
	header := rq.detected("header", i18n.Message("First row")).
		Offer("yes", rq.Say(i18n.Message("Headings"))).
		Offer("no", rq.Say(i18n.Message("Data")))
	if o.Header {
		header = header.Or("yes")
	} else if o.NoHeader {
		header = header.Or("no")
	}
	return show(rq, "clicks-job", "files", clicksJobData{
		Job: job,
		Rows: []fact{
			{rq.Say(i18n.Message("All rows")), ""},
			{rq.Say(i18n.Message("Those who clicked")), string(results.Clicked)},
			{rq.Say(i18n.Message("Those who did not click")), string(results.Unclicked)},
			{rq.Say(i18n.Message("Those who bought")), string(results.Converted)},
			{rq.Say(i18n.Message("Those who did not buy")), string(results.Unconverted)},
			{rq.Say(i18n.Message("Those who clicked and did not buy")), string(results.ClickedUnconverted)},
		},
		Choices: []form.Field{rq.FieldFor("tz", "text", i18n.Message("Time zone")).Or(o.Zone)},
		Reading: append(rq.textFileFields(o.Options),
			header,
			rq.FieldFor("sheet", "text", i18n.Message("Sheet")).Or(o.Sheet),
			rq.FieldFor("columns", "text", i18n.Message("Columns of links")).Or(form.JoinList(o.Columns)),
		),
	})
}
