package adminpages

import (
	"duan/internal/service/keys"
	"duan/internal/service/sessions"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// ownID names the signed-in user, as a name that others look like might not.
func (rq *request) ownID() string { return page.IDText(rq.Session.ID) }

func accountPage(rq *request) error {
	listed, _, err := rq.App.Keys.List(rq.Context(), rq.Actor(), keys.KeyQuery{User: rq.ownID()})
	if err != nil {
		rq.Fail(err)
	}
	return show(rq, "account", "account", listed)
}

func changeAccount(rq *request) error {
	switch rq.Text("do") {
	case "key":
		return addKey(rq, "")
	case "revoke":
		return revokeKey(rq, rq.Text("id"))
	case "zone":
		return rq.chooseOwnZone()
	case "sign-out":
		return signOutEverywhere(rq)
	}
	return setPassword(rq)
}

func (rq *request) confirmSignOut(user string) error {
	return rq.Confirm(rq.Question(i18n.Message("Sign out and clear password"), i18n.Message("Sign %s out everywhere?"), rq.userName(user),
		i18n.Message("Every sign-in ends, and the password is cleared."),
		i18n.Message("An account that was connected for single sign-on is disconnected."),
		i18n.Message("Getting in again takes a new sign-in link. Keys go on working.")))
}

func signOutEverywhere(rq *request) error {
	if err := rq.confirmSignOut(rq.Session.Name); err != nil {
		return err
	}
	if err := rq.App.Sessions.SignOutUser(rq.Context(), rq.Actor(), rq.ownID()); err != nil {
		return err
	}
	rq.SetCookie(page.SessionCookie, "", 0)
	rq.Tell(i18n.Message("Signed %s out, and cleared the password."), rq.Session.Name)
	return rq.GoTo("sign-in", nil)
}

func setPassword(rq *request) error {
	current, password := rq.Form.Get("current"), rq.Form.Get("password")
	token, err := rq.App.Sessions.SetPassword(rq.Context(), rq.Session, current, password, rq.Address())
	if err != nil {
		return err
	}
	rq.SetCookie(page.SessionCookie, token, sessions.SessionLength)
	rq.Tell(i18n.Message("Your password is set, and your other sign-ins have ended."))
	return rq.GoTo("", nil)
}
