package page

import (
	"context"
	"errors"
	"html"
	"html/template"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/sessions"
	"duan/internal/store/once"
	"duan/internal/web/form"
)

// How long the result of a form is kept.
const (
	userResultLifetime     = 24 * time.Hour
	strangerResultLifetime = 10 * time.Minute
)

// Outcome is what a request came to. A form that is sent again gets it again.
type Outcome struct {
	// Location is where the browser goes next. If it is empty, the form's own page is shown.
	Location string   `json:"location,omitempty"`
	Cookies  []string `json:"cookies,omitempty"`
	Notice   notice   `json:"notice,omitzero"`
	// Secret and Link are shown to nobody but User, and on no later page.
	Secret secret     `json:"secret,omitzero"`
	Link   *link.View `json:"link,omitempty"`
	User   link.Owner `json:"user,omitempty"`
}

// ErrNextStep ends an act that has done nothing yet. Its page is shown with the form as it now is, and no problem.
var ErrNextStep = errors.New("the form has a further step")

// endpoint is what one address does.
type endpoint struct {
	access Access
	// page shows the address, and act does what its forms say. Either may be nil.
	//
	// An act shows nothing itself. It returns an error, and the page is then shown
	// with that and with all that was typed. Or it ends in done, goTo or reveal.
	page, act Handler
}

func (e endpoint) answer(rq *View) error {
	switch {
	case !rq.IsPost():
		rq.takeNotice()
		return e.page(rq)
	case e.page != nil && rq.isDraft():
		return rq.showDraft(e.page)
	case e.act == nil:
		return ErrNoPage
	}
	err := e.actOnce(rq)
	switch {
	case rq.answered:
		return nil
	case rq.question != nil && errors.Is(err, rq.question):
		return rq.ask()
	case err != nil && rq.question.isAbout(fault.Explain(err).Field()):
		rq.Fail(err)
		return rq.ask()
	case errors.Is(err, ErrNextStep):
		return e.page(rq)
	case e.page == nil, e.needsSignIn(err):
		return err
	case err != nil:
		rq.outcome = Outcome{}
		rq.Fail(err)
	case rq.outcome.Location != "":
		return nil
	default:
		rq.PostForm = nil
	}
	return e.page(rq)
}

func (e endpoint) needsSignIn(err error) bool {
	return e.access != Anyone && errors.Is(err, sessions.ErrSignedOut)
}

// actOnce does what a form says, or else repeats what came of it the first time.
// A program's form has no token, and acts each time.
func (e endpoint) actOnce(rq *View) error {
	if err := rq.CheckPasswords(); err != nil {
		return err
	}
	if rq.Token() == "" {
		return e.act(rq)
	}
	lifetime := userResultLifetime
	if e.access == Anyone {
		// Strangers must not be able to fill the store.
		if rq.App.Limits.Form(rq.Context(), rq.Address()) != nil {
			return e.act(rq)
		}
		lifetime = strangerResultLifetime
	} else if rq.App.Now().Sub(rq.Token().Made()) > lifetime {
		// It may have been sent before, and its result be gone.
		return errFormTooOld.New()
	}
	first, repeat, err := once.Do(rq.Context(), rq.App.Forms, rq.formKey(), lifetime, rq.outcomeOf(e.act))
	if err != nil || !repeat {
		return err
	}
	return rq.repeat(first)
}

// outcomeOf adapts an act to once.Do.
func (rq *View) outcomeOf(act Handler) func(context.Context) (Outcome, error) {
	return func(ctx context.Context) (Outcome, error) {
		original := rq.Request
		rq.Request = original.WithContext(ctx)
		defer func() { rq.Request = original }()
		if err := act(rq); err != nil {
			return Outcome{}, err
		}
		if rq.Problem != nil {
			return Outcome{}, rq.Problem
		}
		result := rq.outcome
		result.Cookies = rq.Writer.Header().Values("Set-Cookie")
		result.User = rq.Session.ID
		return result, nil
	}
}

// repeat answers as the form's first sending was answered.
func (rq *View) repeat(first Outcome) error {
	if first.Location == "" && first.User != rq.Session.ID {
		return errFormTooOld.New()
	}
	if first.Link != nil {
		if err := rq.App.Links.RefuseErased(rq.Context(), first.Link.Ref()); err != nil {
			return err
		}
	}
	rq.outcome = first
	for _, cookie := range first.Cookies {
		rq.Writer.Header().Add("Set-Cookie", cookie)
	}
	return nil
}

func (rq *View) formKey() once.Key { return rq.Token().Key(rq.Here(), rq.PostForm.Encode()) }

// HiddenFields returns what every posted form starts with: its token, time zone and team. An
// upload has none, since it is read as a stream, file first.
func (rq *View) HiddenFields() template.HTML {
	input := func(name, value string) string {
		return `<input type="hidden" name="` + name + `" value="` + html.EscapeString(value) + `">`
	}
	token := input(form.TokenField, string(once.NewToken(rq.App.Now())))
	return template.HTML(token + input(form.ZoneField, rq.Zone.String()) + input(form.TeamField, IDText(rq.Session.Team)))
}
