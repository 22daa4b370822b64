package adminpages

import (
	"strings"

	"duan/internal/web/i18n"
)

func twoFactorPage(rq *request) error {
	factor, err := rq.App.Sessions.TwoFactorOf(rq.Context(), rq.Session, rq.PostForm.Get("offer"))
	if err != nil {
		return err
	}
	return show(rq, "two-factor", "account", factor)
}

func changeTwoFactor(rq *request) error {
	if rq.Text("do") == "off" {
		if err := rq.App.Sessions.TurnOffTwoFactor(rq.Context(), rq.Session, rq.Text("code")); err != nil {
			return err
		}
		return rq.Done(i18n.Message("Two-factor sign-in is off."))
	}
	recovery, err := rq.App.Sessions.TurnOnTwoFactor(rq.Context(), rq.Session, rq.PostForm.Get("offer"), rq.Text("code"))
	if err != nil {
		return err
	}
	label := i18n.Message("Keep these recovery codes. Each signs you in once without your phone, and no other page shows them.")
	return rq.Reveal(strings.Join(recovery, "\n"), label)
}
