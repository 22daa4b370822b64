package adminpages

import (
	"crypto/subtle"

	"duan/internal/service/sessions"
	"duan/internal/store/once"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// maxNext keeps an attempt within a cookie.
const maxNext = 1500

func startSignOn(rq *request) error {
	if rq.App.SignOn == nil {
		return page.ErrNoPage
	}
	var purpose sessions.Purpose
	if next, draft := rq.Form.Get("next"), rq.Form.Get(page.KeptDraftField); len(next)+len(draft) <= maxNext {
		purpose.Next, purpose.Draft = next, once.Token(draft)
	}
	if proof := rq.Form.Get("connect"); proof != "" {
		session, err := rq.App.Sessions.Resume(rq.Context(), rq.ReadCookie(page.SessionCookie))
		if err != nil {
			return refuseSignOn(rq, purpose, err)
		}
		if subtle.ConstantTimeCompare([]byte(proof), []byte(session.Proof())) == 0 {
			return page.ErrFormFromElsewhere.New()
		}
		purpose.Connect = session.ID
	}
	address, kept, err := rq.App.SignOn.Start(rq.Context(), purpose)
	if err != nil {
		return refuseSignOn(rq, purpose, err)
	}
	rq.SetCookie(page.SignOnCookie, kept, sessions.AttemptLength)
	return rq.Redirect(address)
}

func finishSignOn(rq *request) error {
	if rq.App.SignOn == nil {
		return page.ErrNoPage
	}
	if err := rq.App.Limits.Form(rq.Context(), rq.Address()); err != nil {
		return err
	}
	identity, purpose, err := rq.App.SignOn.Finish(rq.Context(), rq.ReadCookie(page.SignOnCookie), rq.URL.Query())
	if err == nil && purpose.Connect != 0 {
		err = connect(rq, purpose, identity)
	} else if err == nil {
		err = signOn(rq, purpose, identity)
	}
	if err != nil {
		return refuseSignOn(rq, purpose, err)
	}
	rq.SetCookie(page.SignOnCookie, "", 0)
	return nil
}

func signOn(rq *request, purpose sessions.Purpose, identity sessions.Identity) error {
	token, err := rq.App.Sessions.SignOn(rq.Context(), identity)
	if err != nil {
		return err
	}
	rq.begin(token)
	rq.PassOnDraft(purpose.Draft)
	rq.Form.Set("next", purpose.Next)
	return rq.GoBack()
}

func connect(rq *request, purpose sessions.Purpose, identity sessions.Identity) error {
	session, err := rq.App.Sessions.Resume(rq.Context(), rq.ReadCookie(page.SessionCookie))
	if err != nil {
		return err
	}
	if session.ID != purpose.Connect {
		return sessions.ErrSignedOut
	}
	if err := rq.App.Sessions.Connect(rq.Context(), session, identity); err != nil {
		return err
	}
	rq.Tell(i18n.Message("Single sign-on now signs you in as %s."), session.Name)
	return rq.GoTo("account", nil)
}

// refuseSignOn shows why, on a page from which the user can try again.
func refuseSignOn(rq *request, purpose sessions.Purpose, err error) error {
	if purpose.Connect != 0 {
		return err
	}
	rq.Fail(err)
	rq.Form.Set("next", purpose.Next)
	return page.SignInPage(rq.View)
}
