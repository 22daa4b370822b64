package abuse

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// SearchBans returns up to limit bans, and whether there are more. First come
// those that cover the host, URL, link or user that text names, and then those
// whose own names contain it.
func (s *Service) SearchBans(
	ctx context.Context, actor accounts.Actor, text string, limit int,
) (bans []Ban, more bool, err error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, false, err
	}
	targets, err := s.covering(ctx, text)
	if err != nil {
		return nil, false, err
	}
	var names []string
	for _, target := range append(targets, s.containing(text, limit+1)...) {
		if !slices.Contains(names, string(target)) {
			names = append(names, string(target))
		}
	}
	if len(names) == 0 {
		return nil, false, nil
	}
	records, err := s.store.GetRecords(ctx, store.KindBan, names)
	if err != nil {
		return nil, false, err
	}
	for _, record := range records {
		if record.Version == 0 {
			continue
		}
		if len(bans) == limit {
			return bans, true, nil
		}
		ban, err := s.showBan(record)
		if err != nil {
			return nil, false, err
		}
		bans = append(bans, ban)
	}
	return bans, false, nil
}

// covering reads text as each kind of thing that it could be, and returns the
// targets that would cover it. They need not be banned.
func (s *Service) covering(ctx context.Context, text string) ([]banlist.Target, error) {
	var targets []banlist.Target
	if clean, err := link.CleanURL(text, append(link.Schemes{"http", "https"}, s.schemes...)); err == nil {
		targets = s.banned.Covering(clean)
	}
	for _, like := range []NewBan{{Host: text}, {User: text}} {
		target, err := s.target(ctx, &like)
		if err == nil {
			targets = append(targets, target)
		} else if fault.IsServerSide(err) {
			return nil, err
		}
	}
	refs, _ := s.readings(&NewBan{Code: text}) // there are none if it cannot be a code
	for _, ref := range refs {
		row, err := s.findLink(ctx, ref)
		if errors.Is(err, store.ErrNotFound) {
			targets = append(targets, banlist.CodeTarget(ref))
			continue
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, banlist.CodeTarget(row.Ref), banlist.OwnerTarget(row.Owner))
		for _, owner := range append(row.Authors(), s.accounts.Holder(row.Owner).ID) {
			targets = append(targets, banlist.OwnerTarget(owner))
		}
		if row.Deleted {
			continue
		}
		for destination := range row.Destinations() {
			targets = append(targets, s.banned.Covering(destination)...)
		}
	}
	return targets, nil
}

func (s *Service) containing(text string, limit int) []banlist.Target {
	text = strings.ToLower(text)
	if _, rest, found := strings.Cut(text, "://"); found && rest != "" {
		text = rest
	}
	isASCII := utf8.RuneCountInString(text) == len(text)
	return s.banned.Select(limit, func(kind banlist.TargetKind, value string) bool {
		if kind == banlist.ByOwner {
			owner, _ := strconv.ParseInt(value, 10, 64)
			value = s.accounts.Name(link.Owner(owner))
		}
		return strings.Contains(strings.ToLower(value), text) || !isASCII && strings.Contains(strings.ToLower(link.DisplayHost(value)), text)
	})
}
