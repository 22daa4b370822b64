package filepages

import (
	"cmp"
	"strconv"

	"duan/internal/files/jobs"
	"duan/internal/files/parse"
	"duan/internal/files/shorten"
	"duan/internal/lib/sheet"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// A job's page is one form. Each of its buttons sends all the options, so that
// what is on the screen is what is applied.

var useLabels = map[shorten.Use]i18n.Message{
	shorten.UseIgnore:  i18n.Message("Ignore"),
	shorten.UseURL:     i18n.Message("Destination"),
	shorten.UseID:      i18n.Message("Customer's id"),
	shorten.UseKeep:    i18n.Message("Keep, to compare by"),
	shorten.UseAlias:   i18n.Message("Alias"),
	shorten.UseChannel: i18n.Message("Channel"),
	shorten.UseTitle:   i18n.Message("Title"),
	shorten.UseTags:    i18n.Message("Tags"),
	shorten.UseExpires: i18n.Message("Expires"),
	shorten.UseEarlier: i18n.Message("Earlier result"),
}

func useField(column int) string { return "use-" + strconv.Itoa(column) }

// hasJobOptions is false for a program that posts only what to do.
func (rq *request) hasJobOptions() bool {
	for name := range rq.PostForm {
		if name != "do" && name != "replace" && name != form.TokenField && name != form.ZoneField {
			return true
		}
	}
	return false
}

func (rq *request) jobOptions() shorten.Options {
	o := shorten.Options{
		Column:   rq.Text("column"),
		Template: rq.Text("template"),
		Ignore:   rq.TextList("ignore"),
		Header:   rq.Text("header") == "yes",
		NoHeader: rq.Text("header") == "no",
		Channels: rq.TextList("channels"),
		Distinct: rq.Checked("distinct"),
		Editable: rq.Checked("editable"),
		Add:      rq.Checked("add"),
		Campaign: rq.Text("campaign"),
		IDColumn: rq.Text("idColumn"),
		Domain:   rq.Text("domain"),
		Tags:     rq.TextList("tags"),
		Expires:  rq.Text("expires"),

		Options:     rq.sheetOptions(),
		DateOptions: parse.DateOptions{DateOrder: rq.Text("dateOrder"), Zone: rq.Text("tz")},
	}
	for column := 0; rq.PostForm.Has(useField(column)); column++ {
		o.Uses = append(o.Uses, shorten.Use(rq.Text(useField(column))))
	}
	return o
}

func (rq *request) sheetOptions() sheet.Options {
	// A sheet's name may start or end with a space.
	return sheet.Options{Encoding: rq.Text("encoding"), Separator: rq.Text("separator"), Sheet: rq.Form.Get("sheet")}
}

// jobForm is the fields of a job's page, by the part that they are in.
type jobForm struct {
	// Uses has one for each column of the preview, and Table is what stands above those.
	Uses, Table []form.Field
	Reading     []form.Field
	Template    form.Field
	Links       []form.Field
	Choices     []form.Field
	Replace     form.Field
	// ErrorIsPlaced is set if a field shows the job's error.
	ErrorIsPlaced bool
}

func (rq *request) jobForm(job *jobs.Job) (shown jobForm) {
	o := &job.Options
	shown.Reading = rq.readingFields(job)
	if job.Kind == jobs.Import {
		ignore := rq.FieldFor("ignore", "text", i18n.Message("Ignore columns")).Or(form.JoinList(o.Ignore))
		hint := rq.Say(i18n.Message("Headings or letters of columns that are not about the link."))
		shown.Reading = append(shown.Reading, ignore.Hinted(hint))
		return shown
	}
	if job.Preview != nil {
		shown.Uses = rq.useFields(job)
		shown.Table = rq.tableFields(job)
	}
	// text also places the job's error, if that blames the field under the given name.
	text := func(name, blamed string, label i18n.Message, value, hint string) form.Field {
		f := rq.FieldFor(name, "text", label).Or(value).Hinted(hint)
		if job.Err != nil && job.Err.Field() == blamed && job.Preview != nil {
			f.Error = rq.Explain(job.Err)
			shown.ErrorIsPlaced = true
		}
		return f
	}
	shown.Template = text("template", "template", i18n.Message("Template"), o.Template,
		rq.Say(i18n.Message("Such as %s. With no column in it, each row gets its own link to that page."),
			"https://example.com/offer?id="+examplePlace(job.Preview)))
	shown.Links = []form.Field{
		text("campaign", "campaign", i18n.Message("Campaign"), o.Campaign,
			rq.Say(i18n.Message("Its page shows who clicked. A new name makes new links."))),
		text("channels", "channels", i18n.Message("Channels"), form.JoinList(o.Channels),
			rq.Say(i18n.Message("One link for each, such as sms, email."))),
		text("tags", "tags", i18n.Message("Tags"), form.JoinList(o.Tags), ""),
		text("expires", "expiresAt", i18n.Message("Expires"), o.Expires, rq.Say(i18n.Message("Such as 7d or 2030-01-31."))),
	}
	if domains := rq.OpenDomains(); len(domains) > 0 {
		domain := rq.FieldFor("domain", "select", i18n.Message("Domain")).Offer("", rq.Say(i18n.Message("Default")))
		shown.Links = append(shown.Links, domain.OfferAll(domains).Or(o.Domain))
	}
	shown.Choices = []form.Field{
		rq.FieldFor("distinct", "checkbox", i18n.Message("Give identical rows a link each")).Ticked(o.Distinct),
		rq.FieldFor("editable", "checkbox", i18n.Message("Editable: its destinations can be changed later")).Ticked(o.Editable).
			Hinted(rq.Say(i18n.Message("In a campaign, each row has its own link, and it is always editable."))),
		rq.FieldFor("add", "checkbox", i18n.Message("These rows are new")).Ticked(o.Add).
			Hinted(rq.Say(i18n.Message("A row that the campaign has not had gets a new link, even if its customer has one."))),
	}
	shown.Replace = rq.FieldFor("replace", "checkbox", i18n.Message("Replace the last result")).
		Hinted(rq.Say(i18n.Message("Needed if the new result lacks some of its links. Download it first: it records what was sent.")))
	return shown
}

func examplePlace(preview *shorten.Preview) string {
	if preview == nil || len(preview.Columns) == 0 {
		return "{A}"
	}
	return preview.Columns[0].Place
}

func (rq *request) useFields(job *jobs.Job) (fields []form.Field) {
	for index, column := range job.Preview.Columns {
		label := cmp.Or(column.Heading, rq.Say(i18n.Message("Column %s"), column.Letter))
		f := rq.Field(useField(index), "select", label)
		for _, use := range shorten.Uses {
			f = f.Offer(string(use), rq.Say(useLabels[use]))
		}
		if index < len(job.Options.Uses) {
			f = f.Or(string(job.Options.Uses[index]))
		}
		fields = append(fields, f)
	}
	return fields
}

func (rq *request) tableFields(job *jobs.Job) []form.Field {
	firstRow := "no"
	if job.Options.Header {
		firstRow = "yes"
	}
	header := rq.FieldFor("header", "select", i18n.Message("First row")).
		Offer("yes", rq.Say(i18n.Message("Headings"))).
		Offer("no", rq.Say(i18n.Message("Data")))
	fields := []form.Field{header.Or(firstRow)}
	if sheets := job.Preview.Sheets; len(sheets) > 0 {
		fields = append(fields, rq.FieldFor("sheet", "select", i18n.Message("Sheet")).OfferAll(sheets).Or(job.Options.Sheet))
	}
	return fields
}

// detected is a field whose value is detected unless one is chosen.
func (rq *request) detected(name string, label i18n.Message) form.Field {
	return rq.FieldFor(name, "select", label).Offer("", rq.Say(i18n.Message("Auto")))
}

func (rq *request) textFileFields(o sheet.Options) []form.Field {
	return []form.Field{
		rq.detected("encoding", i18n.Message("Encoding")).OfferAll(sheet.Encodings()).Or(o.Encoding),
		rq.detected("separator", i18n.Message("Separator")).OfferAll([]string{",", ";", "|"}).
			Offer("tab", "Tab").Offer("none", rq.Say(i18n.Message("None"))).Or(o.Separator),
	}
}

func (rq *request) readingFields(job *jobs.Job) []form.Field {
	o := &job.Options
	fields := append(rq.textFileFields(o.Options),
		rq.detected("dateOrder", i18n.Message("Date order")).
			Offer("dmy", "31/01/2030").Offer("mdy", "01/31/2030").Offer("ymd", "2030/01/31").Or(o.DateOrder),
		rq.FieldFor("tz", "text", i18n.Message("Time zone")).Or(o.Zone),
	)
	if job.Preview == nil {
		fields = append(fields, rq.FieldFor("sheet", "text", i18n.Message("Sheet")).Or(o.Sheet))
	}
	return fields
}
