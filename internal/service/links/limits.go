package links

import (
	"context"
	"reflect"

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
		return s.limits.Create(ctx, actor.ID, len(requests))
	case len(requests) > 1 || !reflect.DeepEqual(requests[0], link.Request{LongURL: requests[0].LongURL}):
		return errFieldsNeedKey.New()
	}
	return s.limits.CreateAnonymously(ctx, actor.Address)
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
	// verified has the outcomes of verify.
	verified map[passwordTry]bool
}

type passwordTry struct{ hash, password string }

type passwordHash string

func (p *passwords) hash(ctx context.Context, password string) (string, error) {
	if hash, known := p.hashes[password]; known || password == "" {
		return string(hash), nil
	}
	if len(p.hashes) == maxPasswords {
		return "", errTooManyPasswords.New(maxPasswords).In("password")
	}
	hash, err := p.service.hasher.Hash(ctx, password)
	if err != nil {
		return "", err
	}
	if p.hashes == nil {
		p.hashes = make(map[string]passwordHash)
	}
	p.hashes[password] = passwordHash(hash)
	return hash, nil
}

// verify reports whether a stored hash is that of a password.
func (p *passwords) verify(ctx context.Context, hash, password string) (bool, error) {
	try := passwordTry{hash, password}
	if same, known := p.verified[try]; known {
		return same, nil
	}
	if len(p.verified) == maxPasswords {
		return false, errTooManyPasswords.New(maxPasswords).In("password")
	}
	same, err := p.service.hasher.Verify(ctx, hash, password, unlimited{})
	if err != nil {
		return false, err
	}
	if p.verified == nil {
		p.verified = make(map[passwordTry]bool)
	}
	p.verified[try] = same
	return same, nil
}
