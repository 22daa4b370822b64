package dashboard

import (
	"strconv"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/web/i18n"
)

// ownID names the signed-in user, as a name that others look like might not.
func (rq *request) ownID() string { return idText(rq.Session.ID) }

func idText(id link.Owner) string { return strconv.FormatInt(int64(id), 10) }

func (d *Dashboard) accountPage(rq *request) error {
	keys, _, err := d.Accounts.Keys(rq.Context(), rq.actor(), accounts.KeyQuery{User: rq.ownID()})
	if err != nil {
		rq.fail(err)
	}
	return show(rq, "account", "account", keys)
}

func (d *Dashboard) changeAccount(rq *request) error {
	switch rq.text("do") {
	case "key":
		return d.addKey(rq, "")
	case "revoke":
		return d.revokeKey(rq, rq.text("id"))
	case "zone":
		return rq.chooseOwnZone()
	case "sign-out":
		return d.signOutEverywhere(rq)
	}
	return d.setPassword(rq)
}

func (d *Dashboard) signOutEverywhere(rq *request) error {
	if err := d.Accounts.SignOutUser(rq.Context(), rq.actor(), rq.ownID()); err != nil {
		return err
	}
	rq.setCookie(sessionCookie, "", 0)
	rq.tell(i18n.Message("Signed %s out, and cleared the password."), rq.Session.Name)
	return rq.goTo("sign-in", nil)
}

func (d *Dashboard) setPassword(rq *request) error {
	current, password := rq.Form.Get("current"), rq.Form.Get("password")
	token, err := d.Accounts.SetPassword(rq.Context(), rq.Session, current, password, rq.address())
	if err != nil {
		return err
	}
	rq.setCookie(sessionCookie, token, accounts.SessionLength)
	rq.tell(i18n.Message("Your password is set, and your other sign-ins have ended."))
	return rq.goTo("", nil)
}
