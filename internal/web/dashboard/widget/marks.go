package widget

import (
	"strconv"

	"github.com/dustin/go-humanize"

	"duan/internal/link"
	"duan/internal/web/i18n"
)

// Marks returns the badges that say what limits or routes a link.
func (rq *Kit) Marks(v link.View) []string {
	var marks []string
	if v.HasPassword {
		marks = append(marks, rq.Say(i18n.Message("Password")))
	}
	if v.Editable && v.Campaign == "" { // All of a campaign's are.
		marks = append(marks, rq.Say(i18n.Message("Editable")))
	}
	if v.Disabled && v.Status == link.StatusBanned {
		marks = append(marks, rq.Say(i18n.Message("Disabled")))
	}
	if len(v.Rules) > 0 {
		marks = append(marks, rq.Say(i18n.Message("Rules: %s"), strconv.Itoa(len(v.Rules))))
	}
	if v.StartsAt.After(rq.Now()) {
		marks = append(marks, rq.Say(i18n.Message("Starts %s"), rq.When(v.StartsAt)))
	}
	if v.Status == link.StatusExpired {
		marks = append(marks, rq.Say(i18n.Message("Since %s"), rq.When(v.ExpiresAt)))
	} else if !v.ExpiresAt.IsZero() {
		marks = append(marks, rq.Say(i18n.Message("Until %s"), rq.When(v.ExpiresAt)))
	}
	if v.MaxVisits > 0 {
		left := max(v.MaxVisits-v.UsedVisits, 0)
		marks = append(marks, rq.Say(i18n.Message("Visits left: %s of %s"), humanize.Comma(left), humanize.Comma(v.MaxVisits)))
	}
	if v.VisitRate != "" {
		marks = append(marks, rq.Say(i18n.Message("At most %s"), v.VisitRate))
	}
	return marks
}

// AllClicks returns a link's clicks, with those that it was imported with.
func (rq *Kit) AllClicks(v link.View) int64 { return v.Clicks + v.ImportedClicks }
