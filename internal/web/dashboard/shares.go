package dashboard

import (
	"slices"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/shares"
	"duan/internal/web/i18n"
)

// sharesOf returns the public pages of one link or campaign.
func (rq *request) sharesOf(owner, team string, target shares.Target) ([]shares.Share, error) {
	if rq.OnlyViews(team) {
		return nil, nil
	}
	list, err := rq.d.Shares.List(rq.Context(), rq.actor(), link.Whose{Owner: owner}, "", shares.MaxShares)
	return slices.DeleteFunc(list.Shares, func(s shares.Share) bool { return s.Target != target }), err
}

// changeShares does what the forms of the template "sharing" say.
func (rq *request) changeShares(request shares.Request) (err error) {
	name := request.Code + request.Campaign
	if rq.text("do") == "unshare" {
		if err := rq.d.Shares.Remove(rq.Context(), rq.actor(), rq.text("id")); err != nil {
			return err
		}
		return rq.done(i18n.Message("That public page of %s no longer opens."), name)
	}
	if request.ExpiresAt, err = link.ParseExpiry(rq.text("lasts"), rq.now()); err != nil {
		return err
	}
	if _, err := rq.d.Shares.Add(rq.Context(), rq.actor(), request); err != nil {
		return err
	}
	return rq.done(i18n.Message("Made a public page for %s. Its address is under Share."), name)
}

type sharedData struct {
	Name     string
	Campaign *campaigns.Campaign
	Report   report
}

// sharedPage is for anyone who has its address.
func (d *Dashboard) sharedPage(rq *request) error {
	if err := d.Limits.SharedPage(rq.Context(), rq.address()); err != nil {
		return err
	}
	shown, err := d.Shares.Open(rq.Context(), rq.PathValue("token"))
	if err != nil {
		return err
	}
	figures, chosen, err := rq.readFigures(shown.Report)
	if err != nil {
		return err
	}
	if rq.wantsCSV() {
		return rq.sendCSV("clicks", &figures)
	}
	data := sharedData{Name: rq.readable(shown.Link), Campaign: shown.Campaign, Report: rq.newReport(&figures, chosen)}
	if shown.Campaign != nil {
		data.Name = shown.Campaign.Name
	}
	return show(rq, "shared", "", data)
}
