package abuse

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
	"duan/internal/store/audit"
)

// Reach is how much a ban made from a report covers.
type Reach string

// The reaches.
const (
	ReachCode Reach = "code"
	ReachURL  Reach = "url"
	ReachHost Reach = "host"
	ReachUser Reach = "user"
)

// ListReports returns a page of the reports that still need an answer. It leaves
// out those that a ban covers, which come back if the ban is lifted.
func (s *Service) ListReports(ctx context.Context, actor accounts.Actor, cursor string, limit int) (ReportPage, error) {
	if err := actor.MayAdminister(); err != nil {
		return ReportPage{}, err
	}
	page := ReportPage{Reports: []Report{}}
	for size := limit; ; size = audit.MaxPage {
		stored, err := s.reports.Page(ctx, cursor, size)
		if err != nil {
			return ReportPage{}, err
		}
		for _, r := range stored.Reports {
			if err := s.findOwner(ctx, &r); err != nil {
				return ReportPage{}, err
			}
			if s.isCovered(&r) {
				continue
			}
			if len(page.Reports) == limit {
				page.Next = page.Reports[limit-1].ID
				return page, nil
			}
			page.Reports = append(page.Reports, r)
		}
		if stored.Next == "" {
			return page, nil
		}
		cursor = stored.Next
	}
}

// isCovered reports whether a ban stops the link as it was reported.
func (s *Service) isCovered(r *Report) bool {
	isBanned := func(user link.Owner) bool { return s.banned.BannedOwner(&link.Link{Owner: user}) == user }
	return slices.ContainsFunc(r.authorIDs, isBanned) || slices.ContainsFunc(r.Destinations(), func(destination string) bool {
		return s.banned.Match(&link.Link{Ref: r.ref(), LongURL: destination, Owner: r.ownerID}) != 0
	})
}

// findOwner fills in whose link was reported.
func (s *Service) findOwner(ctx context.Context, r *Report) error {
	if r.ownerID == 0 {
		row, err := s.store.Get(ctx, s.keys.ID(r.ref()))
		if err != nil {
			return err
		}
		r.ownerID, r.authorIDs = row.Owner, row.Authors()
	}
	r.Owner = s.accounts.Holder(r.ownerID).Name
	for _, id := range r.authorIDs {
		r.Authors = append(r.Authors, s.accounts.Name(id))
	}
	r.Anonymous = r.ownerID == accounts.AnonymousID
	return nil
}

// author returns the user to ban. If there are several, the admin must have chosen one.
func (r *Report) author(chosen string) (link.Owner, error) {
	if chosen == "" && len(r.authorIDs) == 1 {
		return r.authorIDs[0], nil
	}
	if i := slices.Index(r.Authors, chosen); i >= 0 {
		return r.authorIDs[i], nil
	}
	return 0, errChooseAuthor.New(strings.Join(r.Authors, ", ")).In("target")
}

func (s *Service) report(ctx context.Context, actor accounts.Actor, id string) (Report, error) {
	if err := actor.MayAdminister(); err != nil {
		return Report{}, err
	}
	return s.reports.Get(ctx, id)
}

// DismissReport removes a report.
func (s *Service) DismissReport(ctx context.Context, actor accounts.Actor, id string) error {
	report, err := s.report(ctx, actor, id)
	if err != nil {
		return err
	}
	if err := s.reports.Remove(ctx, report); err != nil {
		return err
	}
	s.note(ctx, actor, "report.dismiss", report.ShortURL, report.Reason)
	return nil
}

// targets returns, for each of a report's destinations, what a ban of that reach would name.
func (r *Report) targets(reach Reach) []string {
	targets := r.Destinations()
	for i, destination := range targets {
		if reach == ReachHost {
			targets[i] = link.SplitURL(destination).Host
		} else {
			targets[i] = banlist.ShortenPrefix(destination)
		}
	}
	return targets
}

// Hosts returns the hosts of the report's destinations, each once.
func (r *Report) Hosts() []string {
	var hosts []string
	for _, host := range r.targets(ReachHost) {
		if host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// target returns the host or URL to ban. If there are several, the admin must have
// chosen one, since a link's own destination can be a decoy for that of a rule.
func (r *Report) target(reach Reach, chosen string) (string, error) {
	targets := r.targets(reach)
	if chosen == "" {
		if len(slices.Compact(targets)) > 1 {
			return "", errReportedHasSeveral.New().In("target")
		}
		return targets[0], nil
	}
	if i := slices.Index(r.Destinations(), chosen); i >= 0 {
		return targets[i], nil
	}
	if slices.Contains(targets, chosen) {
		return chosen, nil
	}
	return "", errTargetNotReported.New(chosen).In("target")
}

// BanReported bans a reported link, its destination, its host or its author, and
// removes the report. chosen is one of its destinations, hosts or authors, or is empty.
func (s *Service) BanReported(
	ctx context.Context, actor accounts.Actor, id string, reach Reach, chosen string,
) (Ban, error) {
	report, err := s.report(ctx, actor, id)
	if err != nil {
		return Ban{}, err
	}
	if chosen != "" && reach == ReachCode {
		return Ban{}, errTargetWithoutReach.New().In("target")
	}
	request := NewBan{Note: report.Reason}
	switch reach {
	case ReachCode:
		request.Code, request.Domain = report.Code, report.Domain
	case ReachURL:
		if request.URL, err = report.target(reach, chosen); err != nil {
			return Ban{}, err
		}
	case ReachHost:
		if request.Host, err = report.target(reach, chosen); err != nil {
			return Ban{}, err
		}
		if request.Host == "" {
			return Ban{}, errReportedHasNoHost.New().In("by")
		}
	case ReachUser:
		if err := s.findOwner(ctx, &report); err != nil {
			return Ban{}, err
		}
		author, err := report.author(chosen)
		if err != nil {
			return Ban{}, err
		}
		request.User = strconv.FormatInt(int64(author), 10)
	default:
		return Ban{}, errBadReach.New().In("by")
	}
	ban, err := s.AddBan(ctx, actor, request)
	if err != nil {
		return Ban{}, err
	}
	s.note(ctx, actor, "report.ban", report.ShortURL, ban.describe()+": "+report.Reason)
	return ban, s.reports.Remove(ctx, report)
}
