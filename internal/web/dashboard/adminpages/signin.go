package adminpages

import (
	"errors"

	"duan/internal/service/sessions"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

func signIn(rq *request) error {
	token, err := rq.startSession()
	if needed, ok := errors.AsType[*sessions.CodeNeeded](err); ok {
		rq.PostForm.Set(challengeField, needed.Challenge)
		return page.ErrNextStep
	}
	if err != nil {
		return err
	}
	if draft := rq.PostForm.Get(page.CarriedField); draft != "" {
		kept, err := rq.KeepDraft(draft)
		if err != nil {
			return err
		}
		rq.PassOnDraft(kept)
	}
	rq.begin(token)
	return rq.GoBack()
}

// challengeField makes the sign-in form ask for a code, in place of a name and a password.
const challengeField = "challenge"

func (rq *request) startSession() (token string, err error) {
	if !rq.PostForm.Has(challengeField) {
		return rq.App.Sessions.SignIn(rq.Context(), rq.Text("name"), rq.Form.Get("password"), rq.Address())
	}
	token, err = rq.App.Sessions.SignInWithCode(rq.Context(), rq.PostForm.Get(challengeField), rq.Text("code"))
	if errors.Is(err, sessions.ErrSignedOut) {
		rq.PostForm.Del(challengeField)
	}
	return token, err
}

func (rq *request) begin(session string) {
	rq.SetCookie(page.SessionCookie, session, sessions.SessionLength)
	rq.Tell(i18n.Message("You are signed in."))
}

func welcomePage(rq *request) error {
	name, err := rq.App.Sessions.Invited(rq.Context(), rq.Text("token"))
	if err != nil {
		rq.Fail(err)
		return page.SignInPage(rq.View)
	}
	return show(rq, "welcome", "", name)
}

func welcome(rq *request) error {
	token, err := rq.App.Sessions.UseLoginLink(rq.Context(), rq.Text("token"))
	if err != nil {
		return err
	}
	rq.begin(token)
	return rq.GoTo("account", nil)
}

// signOut is open to anyone, so that no old page or lost team can keep it from working.
func signOut(rq *request) error {
	session, err := rq.App.Sessions.Resume(rq.Context(), rq.ReadCookie(page.SessionCookie))
	if err == nil {
		err = rq.App.Sessions.SignOut(rq.Context(), session)
	}
	rq.SetCookie(page.SessionCookie, "", 0)
	if err != nil && !errors.Is(err, sessions.ErrSignedOut) {
		return err
	}
	return rq.GoTo("sign-in", nil)
}
