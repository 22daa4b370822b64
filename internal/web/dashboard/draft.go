package dashboard

import (
	"context"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/store/once"
	"duan/internal/web/i18n"
)

// A draft is what was typed into a page, on its way back to that page without
// being acted on: across a change of language or theme, a sign-in, or an outage.

// draftMark is on the form of a page that the buttons for language and theme
// send. The page's script adds what was typed into its other forms.
const draftMark = ` id="draft"`

// maxDraft leaves room for the form that carries a draft.
const maxDraft = maxForm - 4<<10

func (rq *request) isDraft() bool {
	return rq.PostForm.Has(draftField) || rq.PostForm.Has(stepField) || rq.changesPreference()
}

func (rq *request) changesPreference() bool {
	return rq.PostForm.Has("language") || rq.PostForm.Has("theme")
}

// showDraft shows a page with what was typed into it.
func (rq *request) showDraft(page handler) error {
	if len(rq.PostForm) == 1 && rq.changesPreference() {
		return rq.redirect(rq.d.Site.Path() + rq.Here())
	}
	if rq.PostForm.Has(draftField) {
		rq.restore(rq.PostForm.Get(draftField))
	}
	rq.ShowsDraft = true
	return page(rq)
}

// Draft returns the posted form, less its passwords, as text for another form to
// carry. It is empty if there is no form, or no room for it.
func (rq *request) Draft() string {
	if rq.PostForm.Has(draftField) {
		return rq.PostForm.Get(draftField)
	}
	if rq.token() == "" {
		return ""
	}
	typed := maps.Clone(rq.PostForm)
	for _, name := range typed[passwordsField] {
		if typed.Get(name) != "" {
			typed[againField] = append(slices.Clone(typed[againField]), name)
		}
		typed.Del(name)
	}
	draft := base64.RawURLEncoding.EncodeToString([]byte(typed.Encode()))
	if len(draft) > maxDraft {
		return ""
	}
	return draft
}

// restore has the page show a draft as if it had just been posted.
func (rq *request) restore(draft string) {
	// What cannot be read of a draft is left out, and its fields show their usual values.
	text, _ := base64.RawURLEncoding.DecodeString(draft)
	typed, _ := url.ParseQuery(string(text))
	rq.setForm(typed)
	rq.useFormZone()
	rq.outcome.Notice.Warning = rq.say(i18n.Message("Your form has not gone through. Check it, and send it again."))
}

func (rq *request) setForm(typed url.Values) {
	rq.PostForm = typed
	rq.Form = rq.URL.Query()
	maps.Copy(rq.Form, typed)
}

// askToSignIn answers someone whose sign-in has ended, and keeps their form.
func (d *Dashboard) askToSignIn(rq *request, e endpoint) error {
	rq.Session = accounts.Session{}
	if rq.token() != "" {
		// The form's first sending may be what ended the sign-in.
		first, found, err := once.Recall[outcome](rq.Context(), d.Forms, rq.formKey())
		if err != nil {
			return err
		}
		if found && first.Location != "" {
			return rq.repeat(first)
		}
	}
	if draft := rq.Draft(); draft != "" && e.page != nil {
		rq.setForm(url.Values{"next": {rq.Here()}, carriedField: {draft}})
		rq.fail(errSignInToGoOn.New())
		return d.signInPage(rq)
	}
	query := url.Values{}
	if e.page != nil && rq.URL.Path != "/-/" {
		query.Set("next", rq.Here())
	}
	return rq.goTo("sign-in", query)
}

// carriedField is where the sign-in form holds the draft of the page that comes next.
const carriedField = "carried"

// passOnDraft hands the draft that a sign-in has carried to the next page. It goes
// through the store, as it is too large for a cookie.
func (rq *request) passOnDraft(draft string) error {
	token := once.NewToken(rq.d.Now())
	keep := func(context.Context) (string, error) { return draft, nil }
	_, _, err := once.Do(rq.Context(), rq.d.Forms, token.Key(), time.Minute, keep)
	rq.outcome.Notice.Draft = token
	return err
}

func (rq *request) takeDraft(token once.Token) {
	draft, found, err := once.Recall[string](rq.Context(), rq.d.Forms, token.Key())
	if err != nil {
		rq.fail(err)
	} else if found {
		rq.restore(draft)
	}
}

// Typed reports whether the page shows a form in which any of these fields was
// filled in, changed or refused. Whatever folds them away must then be open.
func (rq *request) Typed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		refused := rq.Problem != nil && rq.Problem.Field() == name
		return refused || rq.entry(name).touched() || slices.Contains(rq.PostForm[againField], name)
	})
}

// WasTicked reports whether the posted form had one of a list of boxes ticked.
func (rq *request) WasTicked(name, value string) bool {
	return slices.Contains(rq.PostForm[name], value)
}
