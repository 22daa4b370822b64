package widget

import (
	"encoding/json"
	"slices"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/service/labels"
	"duan/internal/web/dashboard/page"
)

// offered is how many tags or channels are offered at a time.
const offered = 12

// labelKinds holds the filters that name a label.
var labelKinds = map[string]labels.Kind{"tag": labels.Tag, "channel": labels.Channel}

func (rq *Kit) campaignsLike(words string) ([]string, error) {
	page, err := rq.App.Campaigns.List(rq.Context(), rq.Actor(), campaigns.Query{Search: words, Limit: offered})
	names := make([]string, len(page.Campaigns))
	for i, campaign := range page.Campaigns {
		names[i] = campaign.Name
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (rq *Kit) labelsLike(filter, prefix string) ([]string, error) {
	if filter == "campaign" {
		return rq.campaignsLike(prefix)
	}
	page, err := rq.App.Labels.List(rq.Context(), rq.Actor(), labels.Query{Kind: labelKinds[filter], Prefix: prefix, Limit: offered})
	names := make([]string, len(page.Labels))
	for i, label := range page.Labels {
		names[i] = label.Name
	}
	return names, err
}

// OfferLabels answers the script that completes tags, channels and campaigns as they are typed.
func OfferLabels(view *page.View) error {
	rq := &Kit{view}
	if labelKinds[rq.Text("filter")] == "" && rq.Text("filter") != "campaign" {
		return page.ErrNoPage
	}
	names, err := rq.labelsLike(rq.Text("filter"), rq.Text("q"))
	if err != nil {
		return err
	}
	rq.Writer.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(rq.Writer).Encode(names)
}

// UnknownLabel is a tag, channel or campaign in the address that no link has.
type UnknownLabel struct {
	Filter, Name string
	// Known are the names that start like it, or else the first of all.
	Known []string
}

// hasCampaign is true unless the campaign is known to be absent.
func (rq *Kit) hasCampaign(name string) bool {
	_, err := rq.App.Campaigns.Get(rq.Context(), rq.Actor(), link.ReadWhose(rq.URL.Query()), name)
	return !fault.Is(err, fault.NotFound)
}

// UnknownLabels returns the filters that can match nothing, with names that would.
func (rq *Kit) UnknownLabels() ([]UnknownLabel, error) {
	var unknown []UnknownLabel
	for _, filter := range []string{"tag", "channel", "campaign"} {
		name := strings.TrimSpace(rq.URL.Query().Get(filter))
		if name == "" || rq.Problem != nil || filter == "campaign" && rq.hasCampaign(name) {
			continue
		}
		known, err := rq.labelsLike(filter, name)
		if err == nil && len(known) == 0 {
			known, err = rq.labelsLike(filter, "")
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(known, name) {
			unknown = append(unknown, UnknownLabel{Filter: filter, Name: name, Known: known})
		}
	}
	return unknown, nil
}

// Exported returns the address of a CSV file of the links that this page lists.
func (rq *Kit) Exported() string {
	query := rq.URL.Query()
	query.Del("cursor")
	query.Set("format", "csv")
	return rq.Path("export") + "?" + query.Encode()
}
