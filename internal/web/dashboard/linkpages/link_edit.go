package linkpages

import (
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/web/form"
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
		LongURL:      link.Display(view.LongURL),
		Title:        view.Title,
		Tags:         form.JoinList(view.Tags),
		VisitRate:    view.VisitRate,
		Redirect:     strconv.Itoa(view.Redirect),
		ForwardQuery: form.Tick(view.ForwardQuery),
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

func changeLink(rq *request) error {
	name := rq.ReadableRef(rq.Ref())
	decide, did := rq.readEdit, i18n.Message("Saved your changes to %s.")
	switch rq.Text("do") {
	case "delete":
		question := rq.Question(i18n.Message("Delete"), i18n.Message("Delete %s?"), name,
			i18n.Message("It stops for good, and its code is never used again."))
		if err := rq.Confirm(question); err != nil {
			return err
		}
		if err := rq.App.Links.Delete(rq.Context(), rq.Actor(), rq.Ref()); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Deleted %s."), name)
	case "share", "unshare":
		return rq.ChangeShares(campaigns.ShareRequest{Target: campaigns.Target{Code: rq.Ref().Code, Domain: rq.Ref().Domain}})
	case "disable":
		decide, did = setDisabled(true), i18n.Message("Disabled %s.")
	case "enable":
		decide, did = setDisabled(false), i18n.Message("Enabled %s.")
	}
	changed, err := rq.App.Links.Revise(rq.Context(), rq.Actor(), rq.Ref(), decide)
	if err != nil {
		return err
	}
	if !changed {
		did = i18n.Message("Nothing changed: %s was like that already.")
	}
	return rq.Done(did, name)
}

func setDisabled(disabled bool) func(link.View) (link.Edit, error) {
	return func(link.View) (link.Edit, error) { return link.Edit{Disabled: &disabled}, nil }
}

// readEdit returns what the user changed in the Edit form.
func (rq *request) readEdit(current link.View) (edit link.Edit, err error) {
	stored, form := rq.linkForm(current), rq.Edits()
	if form.Changed("longURL", stored.LongURL) {
		edit.LongURL = new(rq.Form.Get("longURL"))
	}
	if form.Changed("title", stored.Title) {
		edit.Title = link.Some(rq.Text("title"))
	}
	if form.Changed("tags", stored.Tags) {
		edit.Tags = link.Some(rq.TextList("tags"))
	}
	if form.Changed("visitRate", stored.VisitRate) {
		edit.VisitRate = link.Some(rq.Text("visitRate"))
	}
	if form.Changed("forwardQuery", stored.ForwardQuery) {
		edit.ForwardQuery = new(rq.Checked("forwardQuery"))
	}
	if form.Changed("externalID", stored.ExternalID) {
		edit.ExternalID = link.Some(rq.Text("externalID"))
	}
	if form.Changed("metadata", stored.Metadata) {
		metadata, err := rq.metadata()
		if err != nil {
			return edit, err
		}
		edit.Metadata = link.Some(metadata)
	}
	if form.Changed("expiresAt", stored.ExpiresAt) {
		expiry, err := link.ParseExpiry(rq.Text("expiresAt"), rq.Now())
		if err != nil {
			return edit, err
		}
		edit.ExpiresAt = link.Some(expiry)
	}
	if form.Changed("maxVisits", stored.MaxVisits) {
		visits, err := rq.Number("maxVisits")
		if err != nil {
			return edit, err
		}
		edit.MaxVisits = link.Some(visits)
	}
	if form.Changed("redirect", stored.Redirect) {
		status, err := rq.Number("redirect")
		if err != nil {
			return edit, err
		}
		edit.Redirect = new(int(status))
	}
	password, remove := rq.Form.Get("password"), rq.Checked("noPassword")
	if password != "" && remove {
		return edit, errPasswordSetAndRemoved.New().In("noPassword")
	}
	if password != "" || remove {
		edit.Password = link.Some(password)
	}
	return edit, form.Err()
}
