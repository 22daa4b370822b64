package abuse

import (
	"context"
	"strconv"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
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

// ListReports returns a page of reports of abuse.
func (s *Service) ListReports(ctx context.Context, actor accounts.Actor, cursor string, limit int) (ReportPage, error) {
	if err := actor.MayAdminister(); err != nil {
		return ReportPage{}, err
	}
	return s.Reports.Page(ctx, cursor, limit)
}

func (s *Service) report(ctx context.Context, actor accounts.Actor, id string) (Report, error) {
	if err := actor.MayAdminister(); err != nil {
		return Report{}, err
	}
	return s.Reports.Get(ctx, id)
}

// DismissReport removes a report.
func (s *Service) DismissReport(ctx context.Context, actor accounts.Actor, id string) error {
	report, err := s.report(ctx, actor, id)
	if err == nil {
		err = s.Reports.Remove(ctx, report)
	}
	if err == nil {
		s.note(ctx, actor, "report.dismiss", report.ShortURL, report.Reason)
	}
	return err
}

// BanReported bans a reported link, its destination, its host or its owner, and
// removes the report.
func (s *Service) BanReported(ctx context.Context, actor accounts.Actor, id string, reach Reach) (Ban, error) {
	report, err := s.report(ctx, actor, id)
	if err != nil {
		return Ban{}, err
	}
	request := NewBan{Note: report.Reason}
	switch reach {
	case ReachCode:
		request.Code, request.Domain = report.Code, report.Domain
	case ReachURL:
		request.URL = banlist.ShortenPrefix(report.LongURL)
	case ReachHost:
		if request.Host = link.SplitURL(report.LongURL).Host; request.Host == "" {
			return Ban{}, errReportedHasNoHost.New().In("by")
		}
	case ReachUser:
		row, err := s.Store.Get(ctx, s.Keys.ID(link.Ref{Domain: report.Domain, Code: report.Code}))
		if err != nil {
			return Ban{}, err
		}
		request.User = strconv.FormatInt(int64(row.Owner), 10)
	default:
		return Ban{}, errBadReach.New().In("by")
	}
	ban, err := s.AddBan(ctx, actor, request)
	if err != nil {
		return Ban{}, err
	}
	return ban, s.Reports.Remove(ctx, report)
}
