package links

import (
	"context"
	"time"

	"duan/internal/store/ledger"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// Viewer turns stored links into what users see.
type Viewer struct {
	store    store.Store
	site     *link.Site
	bans     *banlist.Bans
	accounts *accounts.Accounts
	now      func() time.Time
}

// Status returns a link's status at this moment.
func (v *Viewer) Status(l *link.Link) link.Status { return l.Status(v.now(), v.bans.Match(l) != 0) }

// View shows a link together with a total of its clicks.
func (v *Viewer) View(l *link.Link, total tally.Total) link.View {
	view := link.View{
		Code:           l.Code,
		ShortURL:       v.site.ShortURL(l.Ref),
		LongURL:        l.LongURL,
		Domain:         l.Domain,
		Channel:        l.Channel,
		Campaign:       l.Campaign,
		UsedVisits:     l.Used,
		HasPassword:    l.PasswordHash != "",
		CreatedAt:      l.CreatedAt,
		Status:         v.Status(l),
		Disabled:       l.Disabled,
		Clicks:         total.Clicks,
		Bots:           total.Bots,
		FirstClickAt:   l.FirstClick(total.FirstAt()),
		LastClickAt:    l.LastClick(total.LastAt()),
		ImportedClicks: l.ImportedClicks,
	}
	holder := v.accounts.Holder(l.Owner)
	view.Owner, view.Team, view.RemovedOwnerID = holder.Name, holder.Team, holder.RemovedID
	if view.Status == link.StatusBanned {
		if banned := v.bans.BannedOwner(l); banned != holder.ID {
			view.BannedUser = v.accounts.Name(banned)
		}
	}
	if l.MadeBy() != holder.ID {
		view.Maker = v.accounts.Name(l.MadeBy())
	}
	view.Editable = l.CanRepoint()
	view.Scheduled = view.Status == link.StatusScheduled
	view.Show(l.Settings())
	return view
}

// Views shows rows together with their clicks.
func (v *Viewer) Views(ctx context.Context, rows ...*store.Row) ([]link.View, error) {
	totals, err := v.store.Totals(ctx, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	sales, err := ledger.LinkTotals(ctx, v.store, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	views := make([]link.View, len(rows))
	for i, r := range rows {
		views[i] = v.View(&r.Link, totals[i])
		views[i].Sales = sales[i].Sales
	}
	return views, nil
}
