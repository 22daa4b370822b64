package dashboard

import (
	"duan/internal/service/accounts"
	"duan/internal/web/i18n"
)

func (d *Dashboard) signInPage(rq *request) error { return show(rq, "sign-in", "", struct{}{}) }

func (d *Dashboard) signIn(rq *request) error {
	token, err := d.Accounts.SignIn(rq.Context(), rq.text("name"), rq.Form.Get("password"), rq.address())
	if err != nil {
		return err
	}
	if draft := rq.PostForm.Get(carriedField); draft != "" {
		if err := rq.passOnDraft(draft); err != nil {
			return err
		}
	}
	rq.begin(token)
	return rq.goBack()
}

func (rq *request) begin(session string) {
	rq.setCookie(sessionCookie, session, accounts.SessionLength)
	rq.tell(i18n.Message("You are signed in."))
}

func (d *Dashboard) welcomePage(rq *request) error {
	name, err := d.Accounts.Invited(rq.Context(), rq.text("token"))
	if err != nil {
		rq.fail(err)
		return d.signInPage(rq)
	}
	return show(rq, "welcome", "", name)
}

func (d *Dashboard) welcome(rq *request) error {
	token, err := d.Accounts.UseLoginLink(rq.Context(), rq.text("token"))
	if err != nil {
		return err
	}
	rq.begin(token)
	return rq.goTo("account", nil)
}

func (d *Dashboard) signOut(rq *request) error {
	if err := d.Accounts.SignOut(rq.Context(), rq.Session); err != nil {
		return err
	}
	rq.setCookie(sessionCookie, "", 0)
	return rq.goTo("sign-in", nil)
}
