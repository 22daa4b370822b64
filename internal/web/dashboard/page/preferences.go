package page

import (
	"slices"
	"time"

	"duan/internal/service/stats"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// PreferenceLifetime is how long a browser keeps its reader's choices.
const PreferenceLifetime = 365 * 24 * time.Hour

// usePreferences applies a change of language or theme, which any form can bring.
func (rq *View) usePreferences() {
	if language := i18n.Language(rq.PostForm.Get("language")); slices.Contains(i18n.Languages, language) {
		rq.Language = language
		rq.SetCookie(i18n.Cookie, string(language), PreferenceLifetime)
	}
	if rq.PostForm.Has("theme") {
		rq.useTheme(rq.PostForm.Get("theme"))
		rq.SetCookie(themeCookie, rq.Theme, PreferenceLifetime)
	}
}

func (rq *View) useTheme(theme string) {
	rq.Theme = ""
	if theme == "light" || theme == "dark" {
		rq.Theme = theme
	}
}

func (rq *View) useZone(name string) {
	if name != "" && stats.IsZone(name) {
		rq.Zone, _ = time.LoadLocation(name)
	}
}

// useFormZone reads a form's times in the zone that it named, even if the
// browser's has changed since.
func (rq *View) useFormZone() { rq.useZone(rq.PostForm.Get(form.ZoneField)) }

// SetPreferences is for a form that belongs to no page.
func SetPreferences(rq *View) error { return rq.GoBack() }
