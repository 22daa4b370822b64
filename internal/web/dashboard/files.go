package dashboard

import (
	"net/http"
	"net/url"
	"time"

	"duan/internal/files/jobs"
	"duan/internal/lib/sheet"
	"duan/internal/store/once"
)

// uploadTimeout allows for a gigabyte over a slow line.
const uploadTimeout = time.Hour

type filesData struct {
	Jobs []jobs.Job
	// Full is set if a further upload would be refused.
	Full bool
	// UploadTo has the forms' token, since an upload is read as a stream, file first.
	UploadTo string
}

func (d *Dashboard) filesPage(rq *request) error {
	own := d.Jobs.List(rq.actor())
	token := url.Values{tokenField: {string(once.NewToken(d.Now()))}, teamField: {idText(rq.Session.Team)}}
	data := filesData{Jobs: own, Full: len(own) >= jobs.MaxOfUser, UploadTo: rq.Path("files") + "?" + token.Encode()}
	return show(rq, "files", "files", data)
}

func (d *Dashboard) upload(rq *request) error {
	id, err := d.takeFile(rq)
	if err != nil {
		return err
	}
	return d.goToJob(rq, id, "")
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
	upload := jobs.Upload{Kind: jobs.Kind(part.FormName()), Name: part.FileName(), Content: part}
	upload.Token = rq.URL.Query().Get(tokenField)
	if upload.Kind != jobs.Import && upload.Kind != jobs.Clicks {
		upload.Kind = jobs.Bulk
	}
	if upload.Kind != jobs.Import {
		upload.Zone = rq.Zone.String()
	}
	return d.Jobs.Add(rq.actor(), upload)
}
