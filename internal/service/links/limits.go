package links

import (
	"context"
	"reflect"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
)

// maxPasswords bounds the slow hashes that one batch can ask for.
const maxPasswords = 100

// admit applies the limits on who may create how much.
func (s *Service) admit(ctx context.Context, actor accounts.Actor, requests []link.Request) error {
	if err := actor.May(accounts.Create); err != nil {
		return err
	}
	switch {
	case len(requests) > link.MaxBatch:
		return errBatchTooLarge.New(link.MaxBatch, len(requests))
	case actor.Role == accounts.Admin || len(requests) == 0:
		return nil
	case actor.ID != accounts.AnonymousID:
		return s.Limits.Create(ctx, actor.ID, len(requests))
	case len(requests) > 1 || !reflect.DeepEqual(requests[0], link.Request{LongURL: requests[0].LongURL}):
		return errFieldsNeedKey.New()
	}
	return s.Limits.CreateAnonymously(ctx, actor.Address)
}

func isWeb(longURL string) bool {
	return strings.HasPrefix(longURL, "https:") || strings.HasPrefix(longURL, "http:")
}

// refuseBanned says which kind of ban applies, and nothing of the ban itself.
func refuseBanned(kind banlist.TargetKind) error {
	switch kind {
	case 0:
		return nil
	case banlist.ByOwner:
		return errUserBanned.New()
	case banlist.ByCode:
		return errAliasBanned.New().In("alias")
	default:
		return errDestinationBanned.New().In("longURL")
	}
}

// passwords hashes each different password of one call once.
type passwords struct {
	service *Service
	hashes  map[string]passwordHash
}

type passwordHash string

func (p *passwords) hash(ctx context.Context, password string) (string, error) {
	if hash, known := p.hashes[password]; known || password == "" {
		return string(hash), nil
	}
	if len(p.hashes) == maxPasswords {
		return "", errTooManyPasswords.New(maxPasswords).In("password")
	}
	hash, err := p.service.Hasher.Hash(ctx, password)
	if err != nil {
		return "", err
	}
	if p.hashes == nil {
		p.hashes = make(map[string]passwordHash)
	}
	p.hashes[password] = passwordHash(hash)
	return hash, nil
}

// limit applies the parts of an edit that turn visits away.
func limit(l *link.Link, edit *link.Edit) (err error) {
	if at := edit.ExpiresAt.Value; edit.ExpiresAt.Set {
		if !at.IsZero() && (at.Year() < 1971 || at.Year() > 9000) {
			return errExpiryOutOfRange.New().In("expiresAt")
		}
		l.ExpiresAt = at.UTC().Truncate(time.Microsecond)
	}
	if edit.MaxVisits.Set {
		if l.MaxVisits = edit.MaxVisits.Value; l.MaxVisits < 0 {
			return errNegativeMaxVisits.New().In("maxVisits")
		}
	}
	if edit.VisitRate.Set {
		if l.VisitRate, err = link.ParseRate(edit.VisitRate.Value); err != nil {
			return errBadVisitRate.New(fault.Explain(err)).In("visitRate")
		}
	}
	return nil
}

func setRedirect(l *link.Link, status int) error {
	if !link.IsRedirect(status) {
		return errBadRedirect.New().In("redirect")
	}
	if l.Redirect = status; status == 302 {
		l.Redirect = 0
	}
	return nil
}

// defaultRedirect is --redirect, or for a limited link its temporary twin.
func (s *Service) defaultRedirect(l *link.Link) int {
	if l.Limited() && link.IsPermanent(s.Redirect) {
		return map[int]int{301: 302, 308: 307}[s.Redirect]
	}
	return s.Redirect
}

// consistent refuses options that do not go together.
func consistent(l *link.Link) error {
	switch {
	case l.ForwardQuery && !isWeb(l.LongURL):
		return errForwardQueryNeedsWeb.New().In("forwardQuery")
	case l.Limited() && link.IsPermanent(l.Redirect):
		return errPermanentButLimited.New(l.Redirect).In("redirect")
	}
	return nil
}
