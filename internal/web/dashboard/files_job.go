package dashboard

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

func (d *Dashboard) jobPage(rq *request) error {
	job, err := d.Jobs.Get(rq.actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	// The page shows where the job's links go, wherever the switch is.
	if rq.Session.Actor, err = d.Jobs.Worker(rq.actor(), job.ID); err != nil {
		return err
	}
	if job.Kind == jobs.Clicks {
		return rq.showClicksJob(job)
	}
	data := jobData{Job: job, Form: rq.jobForm(&job)}
	data.LinkPlaces = []fact{
		{rq.say(i18n.Message("Channel")), "{channel}"},
		{rq.say(i18n.Message("Campaign")), "{campaign}"},
	}
	data.Stale = rq.PostForm.Has("encoding") && !job.HasOptions(rq.jobOptions())
	if job.Review != nil && job.Preview != nil {
		data.InForce = rq.optionsInForce(&job)
		data.ShortStart = d.Site.URL(job.Options.Domain) + "/"
	}
	if job.Result != nil && job.Result.Campaign != "" {
		data.CampaignPath = rq.CampaignPath(d.Accounts.Name(rq.actor().Place()), job.Result.Campaign)
	}
	return show(rq, "job", "files", data)
}

func (rq *request) optionsInForce(job *jobs.Job) (facts []fact) {
	add := func(label i18n.Message, value string) {
		if value != "" {
			facts = append(facts, fact{rq.say(label), value})
		}
	}
	o := &job.Options
	add(i18n.Message("Template"), o.Template)
	for index, column := range job.Preview.Columns {
		if use := o.Uses[index]; use != shorten.UseIgnore {
			name := rq.say(i18n.Message("Column %s"), column.Letter)
			add(useLabels[use], strings.TrimSpace(name+" "+column.Heading))
		}
	}
	add(i18n.Message("Channels"), joinList(o.Channels))
	add(i18n.Message("Tags"), joinList(o.Tags))
	if o.Expires != "" {
		add(i18n.Message("Expires"), strings.TrimSuffix(o.Expires+" · "+o.Zone, " · "))
	}
	add(i18n.Message("Campaign"), o.Campaign)
	add(i18n.Message("Domain"), o.Domain)
	add(i18n.Message("Team"), rq.Team())
	if o.LinkForEachRow() || job.Review.LinkForEachRow {
		add(i18n.Message("Identical rows"), rq.say(i18n.Message("Get a link each")))
	} else {
		add(i18n.Message("Identical rows"), rq.say(i18n.Message("Share a link")))
	}
	return facts
}

// SampleURL returns a sample's destination as a browser would show it.
func (jobData) SampleURL(sample files.Sample) string { return link.Display(sample.LongURL) }

// UseOf words what a column of an import is used as.
func (rq *request) UseOf(column files.Column) string {
	if label, known := useLabels[shorten.Use(column.Use)]; known {
		return rq.say(label)
	}
	return rq.Language.Value("field", column.Use)
}

func (d *Dashboard) changeJob(rq *request) error {
	id := rq.PathValue("id")
	job, err := d.Jobs.Get(rq.actor(), id)
	if rq.text("do") == "remove" {
		if err := d.Jobs.Remove(rq.actor(), id); err != nil {
			return err
		}
		if err == nil {
			rq.tell(i18n.Message("Removed the file %s. Its links go on working."), job.Name)
		}
		return rq.goTo("files", nil)
	}
	if err != nil {
		return err
	}
	// anchor is where the next page opens.
	anchor := "top"
	switch {
	case rq.text("do") == "stop":
		err = d.Jobs.Stop(rq.actor(), id)
	case job.Kind == jobs.Clicks:
		err = d.Jobs.Count(rq.actor(), id, rq.clickOptions())
	case rq.text("do") == "count":
		id, err = d.Jobs.CountResult(rq.actor(), id)
	case rq.text("do") == "run" && !rq.hasJobOptions():
		err = d.Jobs.Run(rq.actor(), id, job.Options, rq.Explain)
	case rq.text("do") == "run":
		err = d.Jobs.Run(rq.actor(), id, rq.jobOptions(), rq.Explain)
	case rq.PostForm.Has("insert"):
		// Without scripts, a column goes at the template's end.
		options := rq.jobOptions()
		options.Template += rq.text("insert")
		err = d.Jobs.Check(rq.actor(), id, options)
		anchor = "where"
	default:
		err = d.Jobs.Check(rq.actor(), id, rq.jobOptions())
		anchor = "review"
	}
	if err != nil {
		return err
	}
	return d.goToJob(rq, id, anchor)
}

func (d *Dashboard) goToJob(rq *request, id, anchor string) error {
	ctx, cancel := context.WithTimeout(rq.Context(), jobPatience)
	defer cancel()
	if _, err := d.Jobs.Await(ctx, rq.actor(), id); err != nil {
		return err
	}
	return rq.redirect((&url.URL{Path: rq.Path("files/" + id), Fragment: anchor}).String())
}

func (d *Dashboard) jobResult(rq *request) error {
	file, job, err := d.Jobs.Result(rq.actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	defer file.Close()
	extension := filepath.Ext(job.Name)
	suffix := "short"
	if job.Kind == jobs.Clicks {
		suffix = cmp.Or(string(job.Result.Only), "results")
	}
	rq.attach(strings.TrimSuffix(job.Name, extension) + "-" + suffix + extension)
	return httpx.Download(rq.w, "application/octet-stream", func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
