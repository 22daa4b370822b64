package dashboard

import (
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/service/shares"
	"duan/internal/web/i18n"
)

const localTime = "2006-01-02T15:04"

// lineBreak is what browsers send between the lines of a field.
const lineBreak = "\r\n"

func (rq *request) metadata() (link.Metadata, error) {
	return link.ParseMetadata(strings.Split(rq.Form.Get("metadata"), lineBreak))
}

// linkForm is a link as the fields of its Edit form hold it.
type linkForm struct {
	LongURL, Title, Tags, ExpiresAt, MaxVisits, VisitRate, Redirect, ForwardQuery string
	ExternalID, Metadata                                                          string
}

func (rq *request) linkForm(view link.View) linkForm {
	form := linkForm{
		LongURL:      view.LongURL,
		Title:        view.Title,
		Tags:         joinList(view.Tags),
		VisitRate:    view.VisitRate,
		Redirect:     strconv.Itoa(view.Redirect),
		ForwardQuery: tick(view.ForwardQuery),
		ExternalID:   view.ExternalID,
		Metadata:     strings.Join(view.Metadata.Entries(), lineBreak),
	}
	if !view.ExpiresAt.IsZero() {
		form.ExpiresAt = view.ExpiresAt.In(rq.Zone).Format(localTime)
	}
	if view.MaxVisits > 0 {
		form.MaxVisits = strconv.FormatInt(view.MaxVisits, 10)
	}
	return form
}

func (d *Dashboard) changeLink(rq *request) error {
	name := rq.readable(rq.ref())
	decide, did := rq.readEdit, i18n.Message("Saved your changes to %s.")
	switch rq.text("do") {
	case "delete":
		if err := d.Links.Delete(rq.Context(), rq.actor(), rq.ref()); err != nil {
			return err
		}
		return rq.done(i18n.Message("Deleted %s."), name)
	case "share", "unshare":
		return rq.changeShares(shares.Request{Target: shares.Target{Code: rq.ref().Code, Domain: rq.ref().Domain}})
	case "disable":
		decide, did = setDisabled(true), i18n.Message("Disabled %s.")
	case "enable":
		decide, did = setDisabled(false), i18n.Message("Enabled %s.")
	}
	changed, err := d.Links.Revise(rq.Context(), rq.actor(), rq.ref(), decide)
	if err != nil {
		return err
	}
	if !changed {
		did = i18n.Message("Nothing changed: %s was like that already.")
	}
	return rq.done(did, name)
}

func setDisabled(disabled bool) func(link.View) (link.Edit, error) {
	return func(link.View) (link.Edit, error) { return link.Edit{Disabled: &disabled}, nil }
}

// readEdit returns what the user changed in the Edit form.
func (rq *request) readEdit(current link.View) (edit link.Edit, err error) {
	stored, form := rq.linkForm(current), edits{rq: rq}
	if form.changed("longURL", stored.LongURL) {
		edit.LongURL = new(rq.Form.Get("longURL"))
	}
	if form.changed("title", stored.Title) {
		edit.Title = link.Some(rq.text("title"))
	}
	if form.changed("tags", stored.Tags) {
		edit.Tags = link.Some(rq.list("tags"))
	}
	if form.changed("visitRate", stored.VisitRate) {
		edit.VisitRate = link.Some(rq.text("visitRate"))
	}
	if form.changed("forwardQuery", stored.ForwardQuery) {
		edit.ForwardQuery = new(rq.checked("forwardQuery"))
	}
	if form.changed("externalID", stored.ExternalID) {
		edit.ExternalID = link.Some(rq.text("externalID"))
	}
	if form.changed("metadata", stored.Metadata) {
		metadata, err := rq.metadata()
		if err != nil {
			return edit, err
		}
		edit.Metadata = link.Some(metadata)
	}
	if form.changed("expiresAt", stored.ExpiresAt) {
		expiry, err := link.ParseExpiry(rq.text("expiresAt"), rq.now())
		if err != nil {
			return edit, err
		}
		edit.ExpiresAt = link.Some(expiry)
	}
	if form.changed("maxVisits", stored.MaxVisits) {
		visits, err := rq.number("maxVisits")
		if err != nil {
			return edit, err
		}
		edit.MaxVisits = link.Some(visits)
	}
	if form.changed("redirect", stored.Redirect) {
		status, err := rq.number("redirect")
		if err != nil {
			return edit, err
		}
		edit.Redirect = new(int(status))
	}
	password, remove := rq.Form.Get("password"), rq.checked("noPassword")
	if password != "" && remove {
		return edit, errPasswordSetAndRemoved.New().In("noPassword")
	}
	if password != "" || remove {
		edit.Password = link.Some(password)
	}
	return edit, form.err()
}
