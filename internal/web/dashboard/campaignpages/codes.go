package campaignpages

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"duan/internal/files"
	"duan/internal/files/qrcodes"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/service/campaigns"
	"duan/internal/web/form"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

const (
	// codesOnSheet is how many codes print on one sheet of A4, as print.css lays them out.
	codesOnSheet = 12
	// codesInPart is how many the page shows at once: 50 sheets.
	codesInPart    = 50 * codesOnSheet
	captionLetters = 60
)

// channelFilter returns the filter of a campaign's links, or of those in the channel that the address names.
func (rq *request) channelFilter(c *campaigns.Campaign) link.Filter {
	filter := c.Filter()
	filter.Channel = rq.URL.Query().Get("channel")
	return filter
}

func downloadCodes(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	style := qrcodes.Style{Format: qr.PNG, Size: qr.DefaultSize}
	set, err := qrcodes.Find(rq.Context(), rq.App.Query, rq.App.Site, rq.Actor(), rq.channelFilter(&campaign), style)
	if err != nil {
		return err
	}
	rq.Attach(campaign.Name + "-codes.zip")
	return httpx.Download(rq.Writer, "application/zip", func(w io.Writer) error { return set.WriteZip(rq.Context(), w, rq.Now()) })
}

type printData struct {
	Campaign *campaigns.Campaign
	Choices  []form.Field
	Sheets   [][]printedCode
	Next     string
}

type printedCode struct {
	ShortURL, Caption, Channel string
}

func printPage(rq *request) error {
	campaign, err := rq.campaign()
	if err != nil {
		return err
	}
	filter := rq.channelFilter(&campaign)
	found, err := rq.App.Query.List(rq.Context(), rq.Actor(), filter, rq.Cursor(), codesInPart)
	if err != nil {
		return err
	}
	chosen := rq.URL.Query().Get("caption")
	var codes []printedCode
	names := make(map[string]bool)
	for _, view := range slices.Backward(found.Links) {
		code := printedCode{ShortURL: view.ShortURL, Caption: files.Abridged(captionOf(&view, chosen), captionLetters)}
		if len(campaign.Channels) > 1 {
			code.Channel = view.Channel
		}
		codes = append(codes, code)
		for name := range view.Metadata {
			names[name] = true
		}
	}
	caption := rq.FieldFor("caption", "select", i18n.Message("Caption")).Offer("", rq.Say(i18n.Message("Customer's id")))
	channel := rq.FieldFor("channel", "select", i18n.Message("Channel")).Offer("", rq.Say(i18n.Message("All links")))
	for _, c := range campaign.Channels {
		if c.Name != "" {
			channel = channel.Offer(c.Name, c.Name)
		}
	}
	return show(rq, "print", "campaigns", printData{
		Campaign: &campaign, Sheets: slices.Collect(slices.Chunk(codes, codesOnSheet)), Next: found.Next,
		Choices: []form.Field{caption.OfferAll(slices.Sorted(maps.Keys(names))).Or(chosen), channel.Or(filter.Channel)},
	})
}

// captionOf returns a link's cell in the kept column that was chosen, or else its id, title or code.
func captionOf(view *link.View, chosen string) string {
	id := view.ExternalID
	if !link.IsCustomerID(id) {
		id = ""
	}
	return cmp.Or(view.Metadata[chosen], id, view.Title, view.Code)
}
