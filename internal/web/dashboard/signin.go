package dashboard

import (
	"slices"
	"time"

	"duan/internal/service/accounts"
	"duan/internal/service/stats"
	"duan/internal/web/i18n"
)

const preferenceLifetime = 365 * 24 * time.Hour

func (d *Dashboard) signInPage(rq *request) error { return show(rq, "sign-in", "", struct{}{}) }

func (d *Dashboard) signIn(rq *request) error {
	token, err := d.Accounts.SignIn(rq.Context(), rq.text("name"), rq.Form.Get("password"), rq.address())
	if err != nil {
		rq.fail(err)
		return d.signInPage(rq)
	}
	rq.setCookie(sessionCookie, token, accounts.SessionLength)
	return rq.goBack()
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
		rq.fail(err)
		return d.signInPage(rq)
	}
	rq.setCookie(sessionCookie, token, accounts.SessionLength)
	return rq.goTo("account", nil)
}

func (d *Dashboard) signOut(rq *request) error {
	if err := d.Accounts.SignOut(rq.Context(), rq.Session); err != nil {
		return err
	}
	rq.setCookie(sessionCookie, "", 0)
	return rq.goTo("sign-in", nil)
}

func (d *Dashboard) setPreferences(rq *request) error {
	if language := rq.text("language"); slices.Contains(i18n.Languages, i18n.Language(language)) {
		rq.setCookie(i18n.Cookie, language, preferenceLifetime)
	}
	if theme := rq.text("theme"); theme == "light" || theme == "dark" {
		rq.setCookie(themeCookie, theme, preferenceLifetime)
	} else if theme != "" {
		rq.setCookie(themeCookie, "", 0)
	}
	// The page's script tells us the browser's zone, and wants no page back.
	if zone := rq.text("zone"); zone != "" {
		if stats.IsZone(zone) {
			rq.setCookie(zoneCookie, zone, preferenceLifetime)
		}
		return nil
	}
	return rq.goBack()
}
