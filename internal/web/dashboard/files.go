package dashboard

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"duan/internal/lib/sheet"
	"duan/internal/service/bulk"
	"duan/internal/service/bulk/jobs"
	"duan/internal/web/httpx"
)

// uploadTimeout allows for a gigabyte over a slow line.
const uploadTimeout = time.Hour

func (d *Dashboard) filesPage(rq *request) error {
	return show(rq, "files", "files", d.Jobs.List(rq.actor()))
}

func (d *Dashboard) upload(rq *request) error {
	id, err := d.takeFile(rq)
	if err != nil {
		rq.fail(err)
		return d.filesPage(rq)
	}
	return rq.goTo("files/"+id, nil)
}

// takeFile streams the form's one file, whose field is named for the kind of job.
func (d *Dashboard) takeFile(rq *request) (string, error) {
	if rq.ContentLength > sheet.MaxText+maxForm {
		return "", sheet.TooLarge()
	}
	control, deadline := http.NewResponseController(rq.w), time.Now().Add(uploadTimeout)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(time.Minute))
	noFile := errNoFileChosen.New()
	parts, err := rq.MultipartReader()
	if err != nil {
		return "", noFile
	}
	part, err := parts.NextPart()
	if err != nil || part.FileName() == "" {
		return "", noFile
	}
	var options bulk.BulkOptions
	kind := jobs.Import
	if part.FormName() != string(jobs.Import) {
		kind, options.Zone = jobs.Bulk, rq.Zone.String()
	}
	return d.Jobs.Add(rq.actor(), kind, part.FileName(), part, options)
}

type jobData struct {
	jobs.Job
	Channels, Tags, Ignore string
	// Header is "yes", "no", or empty if the file is to show it.
	Header             string
	Encodings, Domains []string
}

func (d *Dashboard) jobPage(rq *request) error {
	job, err := d.Jobs.Get(rq.actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	o := &job.Options
	data := jobData{
		Job: job, Encodings: sheet.Encodings(), Domains: d.Site.Domains(),
		Channels: strings.Join(o.Channels, ", "), Tags: strings.Join(o.Tags, ", "), Ignore: strings.Join(o.Ignore, ", "),
	}
	if o.Header {
		data.Header = "yes"
	} else if o.NoHeader {
		data.Header = "no"
	}
	return show(rq, "job", "files", data)
}

func (d *Dashboard) changeJob(rq *request) (err error) {
	id := rq.PathValue("id")
	switch rq.text("do") {
	case "remove":
		d.Jobs.Remove(rq.actor(), id)
		return rq.goTo("files", nil)
	case "run":
		err = d.Jobs.Run(rq.actor(), id)
	default:
		err = d.Jobs.Read(rq.actor(), id, bulk.BulkOptions{
			Column: rq.text("column"), Template: rq.text("template"), Channels: rq.list("channels"), Tags: rq.list("tags"),
			Ignore: rq.list("ignore"), Header: rq.text("header") == "yes", NoHeader: rq.text("header") == "no",
			Distinct: rq.checked("distinct"), Campaign: rq.text("campaign"), Domain: rq.text("domain"), Expires: rq.text("expires"),
			Options:     sheet.Options{Encoding: rq.text("encoding"), Separator: rq.text("separator"), Sheet: rq.text("sheet")},
			DateOptions: bulk.DateOptions{DateOrder: rq.text("dateOrder"), Zone: rq.text("tz")},
		})
	}
	if err != nil {
		return err
	}
	return rq.goTo("files/"+id, nil)
}

func (d *Dashboard) jobResult(rq *request) error {
	file, job, err := d.Jobs.Result(rq.actor(), rq.PathValue("id"))
	if err != nil {
		return err
	}
	defer file.Close()
	extension := filepath.Ext(job.Name)
	rq.attach(strings.TrimSuffix(job.Name, extension) + "-short" + extension)
	return httpx.Download(rq.w, "application/octet-stream", func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

func (d *Dashboard) export(rq *request) error {
	filter, err := rq.filter()
	if err != nil {
		return err
	}
	format := bulk.JSONLines
	if rq.wantsCSV() {
		format = bulk.CSV
	}
	rq.attach("links-" + rq.now().Format(time.DateOnly) + "." + string(format))
	err = httpx.Download(rq.w, format.MediaType(), func(w io.Writer) error {
		exporter := bulk.Exporter{Format: format, Out: w}
		if err := d.Links.Export(rq.Context(), rq.actor(), filter, exporter.Write); err != nil {
			return err
		}
		return exporter.Write(nil)
	})
	rq.w.Header().Del("Content-Disposition") // an error is a page
	return err
}
