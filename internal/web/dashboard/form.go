package dashboard

import (
	"context"
	"errors"
	"html"
	"regexp"
	"slices"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store/once"
)

// The fields that the dashboard adds to forms. A form's own fields may have any
// name that does not start with "form.", except "language" and "theme".
const (
	tokenField = "form.token"
	// zoneField is the time zone in which the form showed its times.
	zoneField = "form.zone"
	// teamField is the team in which the form was shown, or 0 for none.
	teamField = "form.team"
	// draftField holds another form, to be shown again.
	draftField = "form.draft"
	// passwordsField names the form's password fields, againField those of them
	// that must be typed again, and withoutField those that the user has given up.
	passwordsField = "form.passwords"
	againField     = "form.again"
	withoutField   = "form.without"
	// wasPrefix starts the name of a field that tells what another held at first.
	wasPrefix = "form.was."
)

// How long the result of a form is kept.
const (
	userResultLifetime     = 24 * time.Hour
	strangerResultLifetime = 10 * time.Minute
)

// outcome is what a request came to. A form that is sent again gets it again.
type outcome struct {
	// Location is where the browser goes next. If it is empty, the form's own page is shown.
	Location string   `json:"location,omitempty"`
	Cookies  []string `json:"cookies,omitempty"`
	Notice   notice   `json:"notice,omitzero"`
	// Secret and Link are shown to nobody but User, and on no later page.
	Secret secret     `json:"secret,omitzero"`
	Link   *link.View `json:"link,omitempty"`
	User   link.Owner `json:"user,omitempty"`
}

// endpoint is what one address does.
type endpoint struct {
	access access
	// page shows the address, and act does what its forms say. Either may be nil.
	//
	// An act shows nothing itself. It returns an error, and the page is then shown
	// with that and with all that was typed. Or it ends in done, goTo or reveal.
	page, act handler
}

func (e endpoint) answer(rq *request) error {
	switch {
	case !rq.posted():
		rq.takeNotice()
		return e.page(rq)
	case e.page != nil && rq.isDraft():
		return rq.showDraft(e.page)
	case e.act == nil:
		return errNoPage
	}
	err := e.actOnce(rq)
	switch {
	case rq.answered:
		return nil
	case e.page == nil, e.needsSignIn(err):
		return err
	case err != nil:
		rq.outcome = outcome{}
		rq.fail(err)
	case rq.outcome.Location != "":
		return nil
	default:
		rq.PostForm = nil
	}
	return e.page(rq)
}

func (e endpoint) needsSignIn(err error) bool {
	return e.access != anyone && errors.Is(err, accounts.ErrSignedOut)
}

// actOnce does what a form says, or else repeats what came of it the first time.
// A program's form has no token, and acts each time.
func (e endpoint) actOnce(rq *request) error {
	if err := rq.checkPasswords(); err != nil {
		return err
	}
	if rq.token() == "" {
		return e.act(rq)
	}
	lifetime := userResultLifetime
	if e.access == anyone {
		// Strangers must not be able to fill the store.
		if rq.d.Limits.Form(rq.Context(), rq.address()) != nil {
			return e.act(rq)
		}
		lifetime = strangerResultLifetime
	} else if rq.d.Now().Sub(rq.token().Made()) > lifetime {
		// It may have been sent before, and its result be gone.
		return errFormTooOld.New()
	}
	first, repeat, err := once.Do(rq.Context(), rq.d.Forms, rq.formKey(), lifetime, rq.outcomeOf(e.act))
	if err != nil || !repeat {
		return err
	}
	return rq.repeat(first)
}

// outcomeOf adapts an act to once.Do.
func (rq *request) outcomeOf(act handler) func(context.Context) (outcome, error) {
	return func(ctx context.Context) (outcome, error) {
		original := rq.Request
		rq.Request = original.WithContext(ctx)
		defer func() { rq.Request = original }()
		if err := act(rq); err != nil {
			return outcome{}, err
		}
		if rq.Problem != nil {
			return outcome{}, rq.Problem
		}
		result := rq.outcome
		result.Cookies = rq.w.Header().Values("Set-Cookie")
		result.User = rq.Session.ID
		return result, nil
	}
}

// repeat answers as the form's first sending was answered.
func (rq *request) repeat(first outcome) error {
	if first.Location == "" && first.User != rq.Session.ID {
		return errFormTooOld.New()
	}
	if first.Link != nil {
		if err := rq.d.Links.RefuseErased(rq.Context(), first.Link.Ref()); err != nil {
			return err
		}
	}
	rq.outcome = first
	for _, cookie := range first.Cookies {
		rq.w.Header().Add("Set-Cookie", cookie)
	}
	return nil
}

func (rq *request) token() once.Token { return once.Token(rq.PostForm.Get(tokenField)) }

func (rq *request) formKey() once.Key { return rq.token().Key(rq.Here(), rq.PostForm.Encode()) }

// checkPasswords refuses a form that has lost its password, which would
// otherwise make a link that has none.
func (rq *request) checkPasswords() error {
	for _, name := range rq.PostForm[againField] {
		if rq.PostForm.Get(name) == "" && !slices.Contains(rq.PostForm[withoutField], name) {
			return errPasswordAgain.New().In(name)
		}
	}
	return nil
}

// postedForm finds only what templates wrote, since users' text has its "<" escaped.
var (
	postedForm = regexp.MustCompile(`<form\s[^>]*method="post"[^>]*>`)
	upload     = regexp.MustCompile(`\senctype=`)
)

// addHiddenFields gives each form of a page its token, time zone and team. An
// upload is left alone: it is read as a stream, file first.
func (rq *request) addHiddenFields(content string) string {
	hidden := hiddenInput(tokenField, string(once.NewToken(rq.d.Now()))) + hiddenInput(zoneField, rq.Zone.String())
	hidden += hiddenInput(teamField, idText(rq.Session.Team))
	return postedForm.ReplaceAllStringFunc(content, func(tag string) string {
		if upload.MatchString(tag) {
			return tag
		}
		return tag + hidden
	})
}

func hiddenInput(name, value string) string {
	return `<input type="hidden" name="` + name + `" value="` + html.EscapeString(value) + `">`
}
