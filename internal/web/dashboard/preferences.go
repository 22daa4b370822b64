package dashboard

import (
	"slices"
	"time"

	"duan/internal/service/stats"
	"duan/internal/web/i18n"
)

const preferenceLifetime = 365 * 24 * time.Hour

// usePreferences applies a change of language or theme, which any form can bring.
func (rq *request) usePreferences() {
	if language := i18n.Language(rq.PostForm.Get("language")); slices.Contains(i18n.Languages, language) {
		rq.Language = language
		rq.setCookie(i18n.Cookie, string(language), preferenceLifetime)
	}
	if rq.PostForm.Has("theme") {
		rq.useTheme(rq.PostForm.Get("theme"))
		rq.setCookie(themeCookie, rq.Theme, preferenceLifetime)
	}
}

func (rq *request) useTheme(theme string) {
	rq.Theme = ""
	if theme == "light" || theme == "dark" {
		rq.Theme = theme
	}
}

func (rq *request) useZone(name string) {
	if name != "" && stats.IsZone(name) {
		rq.Zone, _ = time.LoadLocation(name)
	}
}

// useFormZone reads a form's times in the zone that it named, even if the
// browser's has changed since.
func (rq *request) useFormZone() { rq.useZone(rq.PostForm.Get(zoneField)) }

// setPreferences is for a form that belongs to no page.
func (d *Dashboard) setPreferences(rq *request) error { return rq.goBack() }
