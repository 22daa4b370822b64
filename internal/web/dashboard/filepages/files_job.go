package filepages

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"duan/internal/files"
	"duan/internal/files/jobs"
	"duan/internal/files/shorten"
	"duan/internal/link"
	"duan/internal/web/form"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

// jobPatience is how long a form waits for its job, so that the next page can
// show what came of a small file.
const jobPatience = time.Second

type jobData struct {
	jobs.Job
	Form jobForm
	// InForce is the options that were checked, in words.
	InForce []fact
	// Stale is set if the form shows other options than were checked.
	Stale bool
	// LinkPlaces are what a template can hold besides columns.
	LinkPlaces []fact
	// ShortStart is what comes before the code in the job's short URLs.
	ShortStart string
	// CampaignPath is the page of the campaign that the last run's links are in, or "".
	CampaignPath string
}

type fact struct {
	Label, Value string
}

func jobPage(rq *request) error {
	job, err := rq.App.Jobs.Get(rq.Actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	// The page shows where the job's links go, wherever the switch is.
	if rq.Session.Actor, err = rq.App.Jobs.Worker(rq.Actor(), job.ID); err != nil {
		return err
	}
	if job.Kind == jobs.Orders {
		return rq.showOrdersJob(job)
	}
	if job.Kind == jobs.Clicks {
		return rq.showClicksJob(job)
	}
	data := jobData{Job: job, Form: rq.jobForm(&job)}
	data.LinkPlaces = []fact{
		{rq.Say(i18n.Message("Channel")), "{channel}"},
		{rq.Say(i18n.Message("Campaign")), "{campaign}"},
	}
	data.Stale = rq.PostForm.Has("encoding") && !job.HasOptions(rq.jobOptions())
	if job.Review != nil && job.Preview != nil {
		data.InForce = rq.optionsInForce(&job)
		data.ShortStart = rq.App.Site.URL(job.Options.Domain) + "/"
	}
	if job.Result != nil && job.Result.Campaign != "" {
		data.CampaignPath = rq.CampaignPath(rq.App.Accounts.Name(rq.Actor().Place()), job.Result.Campaign)
	}
	return show(rq, "job", "files", data)
}

func (rq *request) optionsInForce(job *jobs.Job) (facts []fact) {
	add := func(label i18n.Message, value string) {
		if value != "" {
			facts = append(facts, fact{rq.Say(label), value})
		}
	}
	o := &job.Options
	add(i18n.Message("Template"), o.Template)
	for index, column := range job.Preview.Columns {
		if use := o.Uses[index]; use != shorten.UseIgnore {
			name := rq.Say(i18n.Message("Column %s"), column.Letter)
			add(useLabels[use], strings.TrimSpace(name+" "+column.Heading))
		}
	}
	add(i18n.Message("Channels"), form.JoinList(o.Channels))
	add(i18n.Message("Tags"), form.JoinList(o.Tags))
	if o.Expires != "" {
		add(i18n.Message("Expires"), strings.TrimSuffix(o.Expires+" · "+o.Zone, " · "))
	}
	add(i18n.Message("Campaign"), o.Campaign)
	add(i18n.Message("Domain"), o.Domain)
	add(i18n.Message("Team"), rq.Team())
	if o.LinkForEachRow() || job.Review.LinkForEachRow {
		add(i18n.Message("Identical rows"), rq.Say(i18n.Message("Get a link each")))
	} else {
		add(i18n.Message("Identical rows"), rq.Say(i18n.Message("Share a link")))
	}
	return facts
}

// SampleURL returns a sample's destination as a browser would show it.
func (jobData) SampleURL(sample files.Sample) string { return link.Display(sample.LongURL) }

var differenceLabels = map[string]i18n.Message{
	"longURL": i18n.Message("Destination"), "title": i18n.Message("Title"), "tags": i18n.Message("Tags"),
	"externalID": i18n.Message("Customer's id"), "metadata": i18n.Message("Kept columns"), "expiresAt": i18n.Message("Expires"),
	"domain": i18n.Message("Domain"), "alias": i18n.Message("Alias"),
}

// InWords returns a difference as the page shows it.
func (rq *request) InWords(d link.Difference) link.Difference {
	readable := func(text string) string {
		if at, err := time.Parse(time.RFC3339, text); err == nil && d.Field == "expiresAt" {
			return rq.When(at)
		}
		if d.Field == "longURL" {
			return link.Display(text)
		}
		return cmp.Or(text, rq.Say(i18n.Message("None")))
	}
	return link.Difference{Field: rq.Say(differenceLabels[d.Field]), Before: readable(d.Before), After: readable(d.After)}
}

// UseOf words what a column of an import is used as.
func (rq *request) UseOf(column files.Column) string {
	if label, known := useLabels[shorten.Use(column.Use)]; known {
		return rq.Say(label)
	}
	return rq.Language.Value("field", column.Use)
}

func changeJob(rq *request) error {
	id := rq.PathValue("id")
	job, err := rq.App.Jobs.Get(rq.Actor(), id)
	if rq.Text("do") == "remove" {
		question := rq.Question(i18n.Message("Remove this file"), i18n.Message("Remove %s?"), job.Name,
			i18n.Message("The file and its result go. Its links go on working."))
		if err := rq.Confirm(question); err != nil {
			return err
		}
		if err := rq.App.Jobs.Remove(rq.Actor(), id); err != nil {
			return err
		}
		if err == nil {
			rq.Tell(i18n.Message("Removed the file %s. Its links go on working."), job.Name)
		}
		return rq.GoTo("files", nil)
	}
	if err != nil {
		return err
	}
	// anchor is where the next page opens.
	anchor := "top"
	switch {
	case rq.Text("do") == "stop":
		err = rq.App.Jobs.Stop(rq.Actor(), id)
	case job.Kind == jobs.Orders:
		err = rq.App.Jobs.ReadOrders(rq.Actor(), id, rq.orderOptions(), rq.Text("do") == "store")
	case job.Kind == jobs.Clicks:
		err = rq.App.Jobs.Count(rq.Actor(), id, rq.clickOptions())
	case rq.Text("do") == "count":
		id, err = rq.App.Jobs.CountResult(rq.Actor(), id)
	case rq.Text("do") == "run" || rq.Text("do") == "update":
		options := job.Options
		if rq.hasJobOptions() {
			options = rq.jobOptions()
		}
		consent := jobs.Consent{Update: rq.Text("do") == "update", Replace: rq.Checked("replace")}
		err = rq.App.Jobs.Run(rq.Actor(), id, options, consent, rq.Explain)
		anchor = "changes"
	case rq.PostForm.Has("insert"):
		// Without scripts, a column goes at the template's end.
		options := rq.jobOptions()
		options.Template += rq.Text("insert")
		err = rq.App.Jobs.Check(rq.Actor(), id, options)
		anchor = "where"
	default:
		err = rq.App.Jobs.Check(rq.Actor(), id, rq.jobOptions())
		anchor = "review"
	}
	if err != nil {
		return err
	}
	return goToJob(rq, id, anchor)
}

func goToJob(rq *request, id, anchor string) error {
	ctx, cancel := context.WithTimeout(rq.Context(), jobPatience)
	defer cancel()
	if _, err := rq.App.Jobs.Await(ctx, rq.Actor(), id); err != nil {
		return err
	}
	return rq.Redirect((&url.URL{Path: rq.Path("files/" + id), Fragment: anchor}).String())
}

func jobResult(rq *request) error {
	file, job, err := rq.App.Jobs.Result(rq.Actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	defer file.Close()
	extension := filepath.Ext(job.Name)
	suffix := "short"
	if job.Kind == jobs.Clicks {
		suffix = cmp.Or(string(job.Result.Only), "results")
	}
	rq.Attach(strings.TrimSuffix(job.Name, extension) + "-" + suffix + extension)
	return httpx.Download(rq.Writer, "application/octet-stream", func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
