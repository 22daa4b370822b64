package dashboard

import (
	"net/url"
	"strconv"

	"duan/internal/service/accounts"
)

type accountData struct {
	// NewKey is shown once, and never again.
	NewKey string
	Keys   []accounts.Key
}

// ownID names the signed-in user, as a name that others look like might not.
func (rq *request) ownID() string { return strconv.FormatInt(int64(rq.Session.ID), 10) }

func (d *Dashboard) accountPage(rq *request) error { return d.showAccount(rq, "") }

func (d *Dashboard) showAccount(rq *request, newKey string) error {
	keys, _, err := d.Accounts.Keys(rq.Context(), rq.actor(), accounts.KeyQuery{User: rq.ownID()})
	if err != nil {
		rq.fail(err)
	}
	return show(rq, "account", "account", accountData{NewKey: newKey, Keys: keys})
}

func (d *Dashboard) changeAccount(rq *request) error {
	var err error
	switch rq.text("do") {
	case "key":
		err = d.addOwnKey(rq)
	case "revoke":
		err = d.revokeOwnKey(rq)
	case "sign-out":
		err = d.signOutEverywhere(rq)
	default:
		err = d.setPassword(rq)
	}
	if err != nil {
		rq.fail(err)
		return d.accountPage(rq)
	}
	return nil
}

func (d *Dashboard) addOwnKey(rq *request) error {
	request := accounts.NewKey{Name: rq.text("name"), Scope: accounts.Scope(rq.text("scope"))}
	key, err := d.Accounts.AddKey(rq.Context(), rq.actor(), request)
	if err != nil {
		return err
	}
	return d.showAccount(rq, key.Key)
}

func (d *Dashboard) revokeOwnKey(rq *request) error {
	if err := d.Accounts.RemoveKey(rq.Context(), rq.actor(), rq.text("id")); err != nil {
		return err
	}
	return rq.goTo("account", url.Values{"done": {"saved"}})
}

func (d *Dashboard) signOutEverywhere(rq *request) error {
	if err := d.Accounts.SignOutUser(rq.Context(), rq.actor(), rq.ownID()); err != nil {
		return err
	}
	rq.setCookie(sessionCookie, "", 0)
	return rq.goTo("sign-in", nil)
}

func (d *Dashboard) setPassword(rq *request) error {
	current, password := rq.Form.Get("current"), rq.Form.Get("password")
	token, err := d.Accounts.SetPassword(rq.Context(), rq.Session, current, password, rq.address())
	if err != nil {
		return err
	}
	rq.setCookie(sessionCookie, token, accounts.SessionLength)
	return rq.goTo("", url.Values{"done": {"password"}})
}
