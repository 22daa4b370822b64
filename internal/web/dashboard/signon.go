package dashboard

import (
	"crypto/subtle"
	"net/url"

	"duan/internal/service/accounts"
	"duan/internal/service/signon"
	"duan/internal/web/i18n"
)

// signOnCookie holds an attempt while its browser is at the provider.
const signOnCookie = "duan_sign_on"

// maxNext keeps an attempt within a cookie.
const maxNext = 1500

// SignOnPath returns the address that starts a sign-on, or "" if there is none. It is on the
// callback's host, which must get the cookie. It is a link and no form, since a page may send
// forms only to this service, redirects included.
func (rq *request) SignOnPath() string {
	if rq.d.SignOn == nil {
		return ""
	}
	query := url.Values{"next": {rq.Form.Get("next")}}
	if rq.Session.ID != 0 {
		// No other site can know this, and so none can have an account connected.
		query = url.Values{"connect": {rq.Session.Proof()}}
	}
	return withQuery(rq.d.Accounts.DashboardURL()+"/-/oidc/start", query)
}

// HasPasswords reports whether the service lets users sign in with passwords.
func (rq *request) HasPasswords() bool { return rq.d.Accounts.HasPasswords() }

func (d *Dashboard) startSignOn(rq *request) error {
	if d.SignOn == nil {
		return errNoPage
	}
	var purpose signon.Purpose
	if next := rq.Form.Get("next"); len(next) <= maxNext {
		purpose.Next = next
	}
	if proof := rq.Form.Get("connect"); proof != "" {
		session, err := d.Accounts.Resume(rq.Context(), rq.cookie(sessionCookie))
		if err != nil {
			return d.refuseSignOn(rq, purpose, err)
		}
		if subtle.ConstantTimeCompare([]byte(proof), []byte(session.Proof())) == 0 {
			return errFormFromElsewhere.New()
		}
		purpose.Connect = session.ID
	}
	address, kept, err := d.SignOn.Start(rq.Context(), purpose)
	if err != nil {
		return d.refuseSignOn(rq, purpose, err)
	}
	rq.setCookie(signOnCookie, kept, signon.AttemptLength)
	return rq.redirect(address)
}

func (d *Dashboard) finishSignOn(rq *request) error {
	if d.SignOn == nil {
		return errNoPage
	}
	if err := d.Limits.Form(rq.Context(), rq.address()); err != nil {
		return err
	}
	identity, purpose, err := d.SignOn.Finish(rq.Context(), rq.cookie(signOnCookie), rq.URL.Query())
	if err == nil && purpose.Connect != 0 {
		err = d.connect(rq, purpose, identity)
	} else if err == nil {
		err = d.signOn(rq, purpose, identity)
	}
	if err != nil {
		return d.refuseSignOn(rq, purpose, err)
	}
	rq.setCookie(signOnCookie, "", 0)
	return nil
}

func (d *Dashboard) signOn(rq *request, purpose signon.Purpose, identity accounts.Identity) error {
	token, err := d.Accounts.SignOn(rq.Context(), identity)
	if err != nil {
		return err
	}
	rq.begin(token)
	rq.Form.Set("next", purpose.Next)
	return rq.goBack()
}

func (d *Dashboard) connect(rq *request, purpose signon.Purpose, identity accounts.Identity) error {
	session, err := d.Accounts.Resume(rq.Context(), rq.cookie(sessionCookie))
	if err != nil {
		return err
	}
	if session.ID != purpose.Connect {
		return accounts.ErrSignedOut
	}
	if err := d.Accounts.Connect(rq.Context(), session, identity); err != nil {
		return err
	}
	rq.tell(i18n.Message("Single sign-on now signs you in as %s."), session.Name)
	return rq.goTo("account", nil)
}

// refuseSignOn shows why, on a page from which the user can try again.
func (d *Dashboard) refuseSignOn(rq *request, purpose signon.Purpose, err error) error {
	if purpose.Connect != 0 {
		return err
	}
	rq.fail(err)
	rq.Form.Set("next", purpose.Next)
	return d.signInPage(rq)
}
