package links

import (
	"context"
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// Trial is what a link would do with one kind of visit. A password and a rate are left aside.
type Trial struct {
	// Status is the link's at the time of the visit, and Scheduled is as in a link.View.
	Status link.Status
	// FallbackURL is set if the visitor would go there.
	FallbackURL string
	// AsksForBrowser is set if the visitor would be told to leave an app's browser.
	AsksForBrowser bool
	// Outcomes has more than one element only if slices divide such visitors.
	Outcomes []Outcome
}

// Outcome is where a part of a Trial's visitors would go.
type Outcome struct {
	Rule, LongURL string
	Percent       float64
}

// TryRequest tries the link that a request would make, and stores nothing.
func (s *Service) TryRequest(
	ctx context.Context, actor accounts.Actor, request link.Request, facts link.Facts,
) (Trial, error) {
	if err := actor.May(accounts.Create); err != nil {
		return Trial{}, err
	}
	request.Password = ""
	j, err := s.newCreation(ctx, actor, &request, &passwords{hasher: s.hasher})
	if err != nil {
		return Trial{}, err
	}
	return s.try(&j.row.Link, facts), nil
}

// TryEdit tries a link as an edit would leave it, and stores nothing.
func (s *Service) TryEdit(
	ctx context.Context, actor accounts.Actor, ref link.Ref, edit link.Edit, facts link.Facts,
) (Trial, error) {
	row, err := s.Find(ctx, actor, ref)
	if err != nil {
		return Trial{}, err
	}
	edit.Password = link.Optional[string]{}
	if err := s.Checker.Apply(ctx, &row.Link, edit, nil); err != nil {
		return Trial{}, err
	}
	return s.try(&row.Link, facts), nil
}

func (s *Service) try(l *link.Link, facts link.Facts) Trial {
	banned := s.bans.Match(l) != 0
	routing := l.Routes()
	trial := Trial{Status: l.Status(facts.Time, banned)}
	switch {
	case !banned && l.Lapsed(facts.Time):
		trial.FallbackURL = routing.FallbackURL
	case trial.Status != link.StatusActive:
	case routing.OpenInBrowser && slices.Contains(link.Apps, facts.Browser):
		trial.AsksForBrowser = true
	default:
		for _, share := range routing.Rules.Shares(facts) {
			outcome := Outcome{Rule: link.DefaultRule, LongURL: l.LongURL, Percent: float64(100*share.Slots) / link.Slots}
			if share.Rule != nil {
				outcome.Rule, outcome.LongURL = share.Rule.Name, share.Rule.LongURL
			}
			if l.ForwardQuery {
				outcome.LongURL = link.WithQuery(outcome.LongURL, facts.Query)
			}
			trial.Outcomes = append(trial.Outcomes, outcome)
		}
	}
	return trial
}
