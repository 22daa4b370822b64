package page

import (
	"context"
	"encoding/base64"
	"net/url"

	"duan/internal/service/sessions"
	"duan/internal/store/once"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// A draft is what was typed into a page, on its way back to that page without
// being acted on: across a change of language or theme, a sign-in, or an outage.

// draftMark is on the form of a page that the buttons for language and theme
// send. The page's script adds what was typed into its other forms.
const draftMark = ` id="draft"`

func (rq *View) isDraft() bool {
	return rq.PostForm.Has(form.DraftField) || rq.PostForm.Has(StepField) || rq.changesPreference()
}

func (rq *View) changesPreference() bool {
	return rq.PostForm.Has("language") || rq.PostForm.Has("theme")
}

// showDraft shows a page with what was typed into it.
func (rq *View) showDraft(page Handler) error {
	if len(rq.PostForm) == 1 && rq.changesPreference() {
		return rq.Redirect(rq.App.Site.Path() + rq.Here())
	}
	if rq.PostForm.Has(form.DraftField) {
		rq.restore(rq.PostForm.Get(form.DraftField))
	}
	rq.ShowsDraft = true
	return page(rq)
}

// restore has the page show a draft as if it had just been posted.
func (rq *View) restore(draft string) {
	// What cannot be read of a draft is left out, and its fields show their usual values.
	text, _ := base64.RawURLEncoding.DecodeString(draft)
	typed, _ := url.ParseQuery(string(text))
	rq.SetForm(typed)
	rq.useFormZone()
	rq.outcome.Notice.Warning = rq.Say(i18n.Message("Your form has not gone through. Check it, and send it again."))
}

// askToSignIn answers someone whose sign-in has ended, and keeps their form.
func askToSignIn(rq *View, e endpoint) error {
	rq.Session = sessions.Session{}
	if rq.Token() != "" {
		// The form's first sending may be what ended the sign-in.
		first, found, err := once.Recall[Outcome](rq.Context(), rq.App.Forms, rq.formKey())
		if err != nil {
			return err
		}
		if found && first.Location != "" {
			return rq.repeat(first)
		}
	}
	if draft := rq.Draft(); draft != "" && e.page != nil {
		rq.SetForm(url.Values{"next": {rq.Here()}, CarriedField: {draft}, KeptDraftField: {string(rq.keepForSignOn(draft))}})
		rq.Fail(errSignInToGoOn.New())
		return SignInPage(rq)
	}
	query := url.Values{}
	if e.page != nil && rq.URL.Path != "/-/" {
		query.Set("next", rq.Here())
	}
	return rq.GoTo("sign-in", query)
}

// The sign-in form holds the draft of the page that comes next in CarriedField. Single sign-on is a
// link, and so has only the token of a stored copy, in KeptDraftField.
const (
	CarriedField   = "carried"
	KeptDraftField = "kept"
)

// keepForSignOn returns the token of a stored draft, or "". Strangers must not be able to fill the store.
func (rq *View) keepForSignOn(draft string) once.Token {
	const largest = 16 << 10
	if rq.App.SignOn == nil || len(draft) > largest || rq.App.Limits.Form(rq.Context(), rq.Address()) != nil {
		return ""
	}
	token, _ := rq.KeepDraft(draft) // If it is lost, the next page is shown as usual.
	return token
}

// KeepDraft stores a draft, which is too large for a cookie, for as long as a sign-in may take.
func (rq *View) KeepDraft(draft string) (once.Token, error) {
	token := once.NewToken(rq.App.Now())
	keep := func(context.Context) (string, error) { return draft, nil }
	_, _, err := once.Do(rq.Context(), rq.App.Forms, token.Key(), sessions.AttemptLength, keep)
	return token, err
}

// PassOnDraft has the next page show a stored draft.
func (rq *View) PassOnDraft(token once.Token) { rq.outcome.Notice.Draft = token }

func (rq *View) takeDraft(token once.Token) {
	draft, found, err := once.Recall[string](rq.Context(), rq.App.Forms, token.Key())
	if err != nil {
		rq.Fail(err)
	} else if found {
		rq.restore(draft)
	}
}

// SignInPage shows the form for signing in.
func SignInPage(rq *View) error { return show(rq, "sign-in", "", struct{}{}) }

// StepField is the name of the editor's buttons. A form that has it is shown again, and not acted on.
const StepField = "form.step"
