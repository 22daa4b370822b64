package dashboard

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"duan/internal/store/once"
	"duan/internal/web/i18n"
)

// noticeCookie takes a notice to the next page. In the address, it would show
// again at each reload, and anyone could write one.
const noticeCookie = "duan_notice"

// maxQuoted is the most characters of a name that a message repeats. It keeps a
// notice within a cookie.
const maxQuoted = 120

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

// say translates a message, and fills in its %s.
func (rq *request) say(m i18n.Message, values ...string) string {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i] = shortened(value)
	}
	return fmt.Sprintf(rq.Language.Say(m), quoted...)
}

func shortened(text string) string {
	if letters := []rune(text); len(letters) > maxQuoted {
		return string(letters[:maxQuoted]) + "…"
	}
	return text
}

// tell sets what the next page says was done. Name what it was done to.
func (rq *request) tell(m i18n.Message, values ...string) {
	rq.outcome.Notice.Text = rq.say(m, values...)
}

// done ends an act: it goes back to the form's page, which says what was done.
func (rq *request) done(m i18n.Message, values ...string) error {
	rq.tell(m, values...)
	return rq.redirect(rq.d.Site.Path() + rq.Here())
}

// reveal ends an act by showing a secret on the form's page.
func (rq *request) reveal(value string, label i18n.Message, values ...string) error {
	rq.outcome.Secret = secret{Label: rq.say(label, values...), Value: value}
	return nil
}

func (rq *request) passOnNotice() {
	if rq.outcome.Notice == (notice{}) {
		return
	}
	data, _ := json.Marshal(rq.outcome.Notice) // it holds only text
	rq.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString(data), time.Minute)
}

func (rq *request) takeNotice() {
	cookie := rq.cookie(noticeCookie)
	if cookie == "" {
		return
	}
	rq.setCookie(noticeCookie, "", 0)
	data, err := base64.RawURLEncoding.DecodeString(cookie)
	if err != nil || json.Unmarshal(data, &rq.outcome.Notice) != nil {
		return
	}
	if token := rq.outcome.Notice.Draft; token != "" {
		rq.takeDraft(token)
	}
}

// Outcome returns what the page is to say of the form that led to it.
func (rq *request) Outcome() outcome { return rq.outcome }

// InPlace reports whether the page shows something that no later page will.
func (o outcome) InPlace() bool { return o.Secret.Value != "" || o.Link != nil }

// FollowsForm reports whether the page may have come up between two clicks.
func (o outcome) FollowsForm() bool { return o.InPlace() || o.Notice.Text != "" }
