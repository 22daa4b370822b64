package stats

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"duan/internal/lib/jsonobject"
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/click"
	"duan/internal/store/clicklog"
	"duan/internal/store/tally"
)

// Click is one visit as it is shown, completed from its link. It never holds an address.
type Click struct {
	ID         string        `json:"id" doc:"The same in the feed and in a webhook, however often it is read."`
	Time       time.Time     `json:"time" doc:"To the second."`
	Code       string        `json:"code"`
	Domain     string        `json:"domain,omitempty" doc:"Left out for the default domain."`
	ShortURL   string        `json:"shortURL"`
	Campaign   string        `json:"campaign,omitempty"`
	ExternalID string        `json:"externalID,omitempty" doc:"The one that the link has now."`
	Bot        bool          `json:"bot" doc:"A bot's visit has no source, country, device or the like."`
	BotKind    tally.BotKind `json:"botKind,omitempty" doc:"preview, robot, scanner, ignored, or unknown for an older one."`
	BotReason  tally.Sign    `json:"botReason,omitempty" doc:"What gave a scanner away: mail-filter, data-centre, headers or sweep."`
	Metadata   link.Metadata `json:"metadata,omitempty" doc:"The link's, as it is now."`
	// In JSON, each of the Values that is not empty is a member of its own.
	Values tally.Values `json:"-"`
}

func newClick(block clicklog.Entry, c numbered, row *store.Row, site *link.Site) Click {
	shown := Click{
		ID:         block.Note.Tag + "-" + strconv.Itoa(c.index),
		Time:       time.Unix(c.Second, 0).UTC(),
		Code:       row.Code,
		Domain:     row.Domain,
		ShortURL:   site.ShortURL(row.Ref),
		Campaign:   row.Campaign,
		ExternalID: row.ExternalID,
		Metadata:   row.Metadata,
		Bot:        c.Kind == click.Bot,
	}
	if shown.Bot {
		shown.BotKind, shown.BotReason = cmp.Or(c.Bot.Kind, tally.UnknownBot), c.Bot.Sign
	} else {
		for d := range tally.Dimensions {
			shown.Values[d] = c.Values.Shown(d)
		}
	}
	shown.Values[tally.Channel] = row.Channel
	return shown
}

// plainClick is a Click without its methods for JSON.
type plainClick Click

// MarshalJSON implements json.Marshaler.
func (c Click) MarshalJSON() ([]byte, error) {
	isEmpty := func(m jsonobject.Member[string]) bool { return *m.Value == "" }
	return jsonobject.Marshal((*plainClick)(&c), slices.DeleteFunc(c.members(), isEmpty))
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Click) UnmarshalJSON(data []byte) error {
	return jsonobject.Unmarshal(data, (*plainClick)(c), c.members())
}

func (c *Click) members() []jsonobject.Member[string] {
	members := make([]jsonobject.Member[string], tally.Dimensions)
	for d := range tally.Dimensions {
		members[d] = jsonobject.Member[string]{Name: d.Breakdown().Field, Value: &c.Values[d]}
	}
	return members
}
