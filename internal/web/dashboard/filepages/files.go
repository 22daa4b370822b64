package filepages

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"duan/internal/files/jobs"
	"duan/internal/lib/sheet"
	"duan/internal/store/once"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
)

// uploadTimeout allows for a gigabyte over a slow line.
const uploadTimeout = time.Hour

type filesData struct {
	Jobs []jobs.Job
	// Full is set if a further upload would be refused.
	Full bool
	// Kept counts the files that take a place.
	Kept int
	// UploadTo has the forms' token, since an upload is read as a stream, file first.
	UploadTo string
}

func filesPage(rq *request) error {
	own := rq.App.Jobs.List(rq.Actor())
	token := url.Values{form.TokenField: {string(once.NewToken(rq.App.Now()))}, form.TeamField: {page.IDText(rq.Session.Team)}}
	if rq.URL.Query().Get("for") == "campaign" { // Its user can give it a better name before the run.
		token.Set("campaign", rq.When(rq.Now()))
	}
	kept := slices.DeleteFunc(slices.Clone(own), func(j jobs.Job) bool { return j.Kind == jobs.Clicks })
	data := filesData{Jobs: own, Kept: len(kept), Full: len(kept) >= jobs.MaxOfUser, UploadTo: rq.Path("files") + "?" + token.Encode()}
	return show(rq, "files", "files", data)
}

func upload(rq *request) error {
	id, err := takeFile(rq)
	if err != nil {
		return err
	}
	return goToJob(rq, id, "")
}

// takeFile streams the form's one file, whose field is named for the kind of job.
func takeFile(rq *request) (string, error) {
	if rq.ContentLength > sheet.MaxText+form.MaxSize {
		return "", sheet.TooLarge()
	}
	control, deadline := http.NewResponseController(rq.Writer), time.Now().Add(uploadTimeout)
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
	upload := jobs.Upload{Kind: jobs.Kind(part.FormName()), Name: part.FileName(), Content: part}
	upload.Token = rq.URL.Query().Get(form.TokenField)
	if upload.Kind != jobs.Import && upload.Kind != jobs.Clicks && upload.Kind != jobs.Orders {
		upload.Kind = jobs.Bulk
	}
	if upload.Kind != jobs.Import {
		upload.Zone = rq.Zone.String()
	}
	if upload.Kind == jobs.Orders || upload.Kind == jobs.Bulk {
		upload.Campaign, upload.Owner = rq.URL.Query().Get("campaign"), rq.URL.Query().Get("owner")
		upload.Channels = rq.URL.Query()["channel"]
	}
	return rq.App.Jobs.Add(rq.Actor(), upload)
}
