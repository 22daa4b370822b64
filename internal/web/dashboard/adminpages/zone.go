package adminpages

import (
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// suggestZone answers that script, which wants no page back.
func suggestZone(rq *request) error {
	return rq.App.Zone.Suggest(rq.Context(), rq.Actor(), rq.Text("zone"))
}

// OwnZoneField is where a reader chooses another zone than the store's.
func (rq *request) OwnZoneField() form.Field {
	hint := rq.Say(i18n.Message("Such as Europe/Paris. If empty, the server's own: %s."), rq.App.Zone.Location().String())
	return rq.FieldFor("zone", "text", i18n.Message("Time zone")).Or(rq.ReadCookie(page.ZoneCookie)).Hinted(hint)
}

func (rq *request) chooseOwnZone() error {
	zone := rq.Text("zone")
	if err := stats.CheckZone(zone); err != nil {
		return err
	}
	rq.SetCookie(page.ZoneCookie, zone, page.PreferenceLifetime)
	return rq.Done(i18n.Message("Saved the time zone."))
}

func showZone(rq *request) (listing, error) {
	setting, err := rq.App.Zone.Get(rq.Context(), rq.Actor())
	return listing{
		Form: []form.Field{rq.FieldFor("zone", "text", i18n.Message("Time zone")).Or(setting.Zone).Needed()},
		Add:  i18n.Message("Save"),
		Hint: i18n.Message("Pages show their times in it, and a visitor is counted once in each of its days."),
	}, err
}

func changeZone(rq *request, _, _ string) error {
	if _, err := rq.App.Zone.Set(rq.Context(), rq.Actor(), stats.ZoneSetting{Zone: rq.Text("zone")}); err != nil {
		return err
	}
	return rq.Done(i18n.Message("Saved the time zone."))
}
