package dashboard

import (
	"duan/internal/service/stats"
	"duan/internal/web/i18n"
)

// AsksForZone reports whether the page's script should give the store the browser's time zone.
func (rq *request) AsksForZone() bool {
	return !rq.d.Zone.IsChosen() && rq.Session.MayAdminister() == nil
}

// suggestZone answers that script, which wants no page back.
func (d *Dashboard) suggestZone(rq *request) error {
	return d.Zone.Suggest(rq.Context(), rq.actor(), rq.text("zone"))
}

// OwnZoneField is where a reader chooses another zone than the store's.
func (rq *request) OwnZoneField() field {
	hint := rq.say(i18n.Message("Such as Europe/Paris. If empty, the server's own: %s."), rq.d.Zone.Location().String())
	return rq.field("zone", "text", i18n.Message("Time zone")).Or(rq.cookie(zoneCookie)).Hinted(hint)
}

func (rq *request) chooseOwnZone() error {
	zone := rq.text("zone")
	if err := stats.CheckZone(zone); err != nil {
		return err
	}
	rq.setCookie(zoneCookie, zone, preferenceLifetime)
	return rq.done(i18n.Message("Saved the time zone."))
}

func (d *Dashboard) showZone(rq *request) (listing, error) {
	setting, err := d.Zone.Get(rq.Context(), rq.actor())
	return listing{
		Form: []field{rq.field("zone", "text", i18n.Message("Time zone")).Or(setting.Zone).Needed()},
		Add:  i18n.Message("Save"),
		Hint: i18n.Message("Pages show their times in it, and a visitor is counted once in each of its days."),
	}, err
}

func (d *Dashboard) changeZone(rq *request, _, _ string) error {
	if _, err := d.Zone.Set(rq.Context(), rq.actor(), stats.ZoneSetting{Zone: rq.text("zone")}); err != nil {
		return err
	}
	return rq.done(i18n.Message("Saved the time zone."))
}
