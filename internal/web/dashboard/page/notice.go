package page

import (
	"encoding/base64"
	"encoding/json"
	"time"

	"duan/internal/link"
	"duan/internal/store/once"
	"duan/internal/web/i18n"
)

// noticeCookie takes a notice to the next page. In the address, it would show
// again at each reload, and anyone could write one.
const noticeCookie = "duan_notice"

// notice says what a form did, in the viewer's language.
type notice struct {
	Text    string `json:"text,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Draft finds a draft for the page to show.
	Draft once.Token `json:"draft,omitempty"`
}

// secret is a key or a sign-in link, which is shown only in answer to its form.
type secret struct {
	Label, Value string
}

// Tell sets what the next page says was done. Name what it was done to.
func (rq *View) Tell(m i18n.Message, values ...string) {
	rq.outcome.Notice.Text = rq.Say(m, values...)
}

// Warn sets a warning for the next page.
func (rq *View) Warn(text string) { rq.outcome.Notice.Warning = text }

// ShowLink has the form's own page show the link that it has made.
func (rq *View) ShowLink(made *link.View) { rq.outcome.Link = made }

// Done ends an act: it goes back to the form's page, which says what was done.
func (rq *View) Done(m i18n.Message, values ...string) error {
	rq.Tell(m, values...)
	return rq.Redirect(rq.App.Site.Path() + rq.Here())
}

// Reveal ends an act by showing a secret on the form's page.
func (rq *View) Reveal(value string, label i18n.Message, values ...string) error {
	rq.outcome.Secret = secret{Label: rq.Say(label, values...), Value: value}
	return nil
}

func (rq *View) passOnNotice() {
	if rq.outcome.Notice == (notice{}) {
		return
	}
	data, _ := json.Marshal(rq.outcome.Notice) // it holds only text
	rq.SetCookie(noticeCookie, base64.RawURLEncoding.EncodeToString(data), time.Minute)
}

func (rq *View) takeNotice() {
	cookie := rq.ReadCookie(noticeCookie)
	if cookie == "" {
		return
	}
	rq.SetCookie(noticeCookie, "", 0)
	data, err := base64.RawURLEncoding.DecodeString(cookie)
	if err != nil || json.Unmarshal(data, &rq.outcome.Notice) != nil {
		return
	}
	if token := rq.outcome.Notice.Draft; token != "" {
		rq.takeDraft(token)
	}
}

// Outcome returns what the page is to say of the form that led to it.
func (rq *View) Outcome() Outcome { return rq.outcome }

// InPlace reports whether the page shows something that no later page will.
func (o Outcome) InPlace() bool { return o.Secret.Value != "" || o.Link != nil }

// FollowsForm reports whether the page may have come up between two clicks.
func (o Outcome) FollowsForm() bool { return o.InPlace() || o.Notice.Text != "" }
