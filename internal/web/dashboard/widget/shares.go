package widget

import (
	"slices"

	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/web/i18n"
)

// SharesOf returns the public pages of one link or campaign.
func (rq *Kit) SharesOf(owner, team string, target campaigns.Target) ([]campaigns.Share, error) {
	if rq.OnlyViews(team) {
		return nil, nil
	}
	list, err := rq.App.Shares.List(rq.Context(), rq.Actor(), link.Whose{Owner: owner}, "", campaigns.MaxShares)
	return slices.DeleteFunc(list.Shares, func(s campaigns.Share) bool { return s.Target != target }), err
}

// ChangeShares does what the forms of the template "sharing" say.
func (rq *Kit) ChangeShares(request campaigns.ShareRequest) (err error) {
	name := request.Code + request.Campaign
	if rq.Text("do") == "unshare" {
		question := rq.Question(i18n.Message("End"), i18n.Message("End the public page of %s?"), name,
			i18n.Message("Its address stops working, for good."))
		if err := rq.Confirm(question); err != nil {
			return err
		}
		if err := rq.App.Shares.Remove(rq.Context(), rq.Actor(), rq.Text("id")); err != nil {
			return err
		}
		return rq.Done(i18n.Message("That public page of %s no longer opens."), name)
	}
	if request.ExpiresAt, err = link.ParseExpiry(rq.Text("lasts"), rq.Now()); err != nil {
		return err
	}
	request.Revenue = rq.Checked("revenue")
	if _, err := rq.App.Shares.Add(rq.Context(), rq.Actor(), request); err != nil {
		return err
	}
	return rq.Done(i18n.Message("Made a public page for %s."), name)
}
