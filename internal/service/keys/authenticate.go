package keys

import (
	"context"
	"errors"
	"net/netip"

	"duan/internal/service/accounts"
)

var errCutOff = errors.New("the node cannot reach the store, and so cannot tell whether a key has been revoked")

// Authenticate returns who a key, sent from an address, acts as.
func (s *Service) Authenticate(ctx context.Context, key string, from netip.Addr) (accounts.Actor, error) {
	if s.cutOff != nil && s.cutOff() {
		return accounts.Actor{}, errCutOff
	}
	return s.AuthenticateAsLastKnown(ctx, key, from)
}

// AuthenticateAsLastKnown also answers while the node cannot reach the store, when a key may
// have been revoked unseen. It is for the metrics, which matter most at such a time.
func (s *Service) AuthenticateAsLastKnown(ctx context.Context, key string, from netip.Addr) (accounts.Actor, error) {
	if key == "" {
		return accounts.Actor{}, accounts.ErrNoKey
	}
	actor, live := s.identify(key)
	if err := s.limits.Key(ctx, from, key, actor.ID != 0); err != nil {
		return accounts.Actor{}, err
	}
	if live != nil && s.hasExpired(live.expires) {
		return accounts.Actor{}, errKeyExpired.New()
	}
	if actor.ID == 0 {
		return accounts.Actor{}, errUnknownKey.New()
	}
	if err := s.accounts.CheckConfinement(actor); err != nil {
		return accounts.Actor{}, err
	}
	if live != nil {
		live.used.Store(s.now().Unix())
	}
	return actor, nil
}

func (s *Service) identify(key string) (accounts.Actor, *liveKey) {
	hash := hashKey(key)
	if hash == s.adminKey {
		return s.accounts.ActorOf(accounts.AdminID, accounts.Full), nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	live := s.byHash[hash]
	if live == nil {
		if hash == s.local.hash && s.local.unstored {
			return s.accounts.OldestAdmin(), nil
		}
		return accounts.Actor{}, nil
	}
	actor := s.accounts.ActorOf(live.user, live.scope)
	if live.team != 0 && actor.ID != 0 {
		actor = actor.ConfinedTo(live.team)
	}
	// Replacing the data folder's key must not cost its operator their password.
	if hash != s.local.hash {
		actor.KeyID = live.id
	}
	return actor, live
}

// Anonymous returns the actor for someone without a key, if such are allowed.
func (s *Service) Anonymous(from netip.Addr) (accounts.Actor, error) {
	if !s.allowAnonymous {
		return accounts.Actor{}, accounts.ErrNoKey
	}
	return accounts.Actor{ID: accounts.AnonymousID, Name: accounts.AnonymousName, Role: accounts.Member, Scope: accounts.Create, Address: from}, nil
}
