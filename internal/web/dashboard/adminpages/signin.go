package adminpages

import (
	"duan/internal/service/sessions"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

func signIn(rq *request) error {
	token, err := rq.App.Sessions.SignIn(rq.Context(), rq.Text("name"), rq.Form.Get("password"), rq.Address())
	if err != nil {
		return err
	}
	if draft := rq.PostForm.Get(page.CarriedField); draft != "" {
		if err := rq.PassOnDraft(draft); err != nil {
			return err
		}
	}
	rq.begin(token)
	return rq.GoBack()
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

func signOut(rq *request) error {
	if err := rq.App.Sessions.SignOut(rq.Context(), rq.Session); err != nil {
		return err
	}
	rq.SetCookie(page.SessionCookie, "", 0)
	return rq.GoTo("sign-in", nil)
}
