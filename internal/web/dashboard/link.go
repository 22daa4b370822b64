package dashboard

import (
	"strings"

	"duan/internal/lib/qr"
	"duan/internal/link"
)

const localTime = "2006-01-02T15:04"

type linkData struct {
	Link    link.View
	Report  report
	Mutable bool
	// Tags and Expires are the link's, as the form shows them.
	Tags, Expires string
}

func (rq *request) describe(view link.View) linkData {
	data := linkData{Link: view, Mutable: rq.d.Links.Mutable, Tags: strings.Join(view.Tags, ", ")}
	if !view.ExpiresAt.IsZero() {
		data.Expires = view.ExpiresAt.In(rq.Zone).Format(localTime)
	}
	return data
}

func (d *Dashboard) linkPage(rq *request) error {
	view, err := d.Links.Get(rq.Context(), rq.actor(), rq.ref())
	if err != nil {
		return err
	}
	figures, err := d.Stats.OfLink(rq.Context(), rq.actor(), view.Ref(), rq.period())
	if err != nil {
		return err
	} else if rq.wantsCSV() {
		return rq.sendCSV("clicks-"+view.Code, &figures)
	}
	data := rq.describe(view)
	data.Report = rq.newReport(&figures)
	return show(rq, "link", "links", data)
}

func (d *Dashboard) changeLink(rq *request) (err error) {
	switch do := rq.text("do"); do {
	case "delete":
		err = d.Links.Delete(rq.Context(), rq.actor(), rq.ref())
	case "disable", "enable":
		_, err = d.Links.Edit(rq.Context(), rq.actor(), rq.ref(), link.Edit{Disabled: new(do == "disable")})
	default:
		err = d.editLink(rq)
	}
	if err != nil {
		rq.fail(err)
		return d.linkPage(rq)
	}
	return rq.redirect(rq.With("done", "saved"))
}

// editLink leaves alone what the form shows less than exactly, unless it was changed.
func (d *Dashboard) editLink(rq *request) error {
	view, err := d.Links.Get(rq.Context(), rq.actor(), rq.ref())
	if err != nil {
		return err
	}
	shown := rq.describe(view)
	visits, err := rq.number("maxVisits")
	if err != nil {
		return err
	}
	status, err := rq.number("redirect")
	if err != nil {
		return err
	}
	edit := link.Edit{
		LongURL: new(rq.Form.Get("longURL")), Title: link.Some(rq.text("title")), Redirect: new(int(status)),
		MaxVisits: link.Some(visits), VisitRate: link.Some(rq.text("visitRate")),
	}
	if *edit.LongURL == view.LongURL {
		edit.LongURL = nil
	}
	if rq.text("tags") != shown.Tags {
		edit.Tags = link.Some(rq.list("tags"))
	}
	if edit.ExpiresAt.Set = rq.text("expiresAt") != shown.Expires; edit.ExpiresAt.Set {
		if edit.ExpiresAt.Value, err = link.ParseExpiry(rq.text("expiresAt"), rq.now()); err != nil {
			return err
		}
	}
	if password := rq.Form.Get("password"); password != "" || rq.checked("noPassword") {
		edit.Password = link.Some(password)
	}
	_, err = d.Links.Edit(rq.Context(), rq.actor(), view.Ref(), edit)
	return err
}

func (d *Dashboard) qrImage(rq *request) error {
	const printSize = 1024
	view, err := d.Links.Get(rq.Context(), rq.actor(), rq.ref())
	if err != nil {
		return err
	}
	format := qr.Format(rq.text("format"))
	image, err := qr.Image(view.ShortURL, format, printSize)
	if err != nil {
		return err
	}
	rq.attach(view.Code + "." + string(format))
	rq.w.Header().Set("Content-Type", format.MediaType())
	_, _ = rq.w.Write(image)
	return nil
}
