package dashboard

import (
	"duan/internal/files/jobs"
	"duan/internal/files/results"
	"duan/internal/web/i18n"
)

// clicksJobData is the page of a sheet that gets its clicks.
type clicksJobData struct {
	jobs.Job
	Choices, Reading []field
}

func (rq *request) clickOptions() results.Options {
	return results.Options{
		Only:     results.Outcome(rq.text("only")),
		Columns:  rq.list("columns"),
		Zone:     rq.text("tz"),
		Header:   rq.text("header") == "yes",
		NoHeader: rq.text("header") == "no",
		Options:  rq.sheetOptions(),
	}
}

func (rq *request) showClicksJob(job jobs.Job) error {
	o := &job.ClickOptions
	only := rq.field("only", "select", i18n.Message("Rows to keep")).
		Offer("", rq.say(i18n.Message("All rows"))).
		Offer(string(results.Clicked), rq.say(i18n.Message("Those who clicked"))).
		Offer(string(results.Unclicked), rq.say(i18n.Message("Those who did not click")))
	header := rq.detected("header", i18n.Message("First row")).
		Offer("yes", rq.say(i18n.Message("Headings"))).
		Offer("no", rq.say(i18n.Message("Data")))
	if o.Header {
		header = header.Or("yes")
	} else if o.NoHeader {
		header = header.Or("no")
	}
	return show(rq, "clicks-job", "files", clicksJobData{
		Job:     job,
		Choices: []field{only.Or(string(o.Only)), rq.field("tz", "text", i18n.Message("Time zone")).Or(o.Zone)},
		Reading: append(rq.textFileFields(o.Options),
			header,
			rq.field("sheet", "text", i18n.Message("Sheet")).Or(o.Sheet),
			rq.field("columns", "text", i18n.Message("Columns of links")).Or(joinList(o.Columns)),
		),
	})
}
