// Package sessions signs people in to the dashboard: by link, password or single sign-on.
//
// A sign-in link records the key that made it, and passes that on to the sessions and the password
// that follow from it, unless it invites another user. Each use checks that the key still exists,
// so revoking a leaked key also ends what was done with it.
//
// A sign-on's state, nonce and PKCE verifier travel in a sealed cookie, so any node can finish it, and
// strangers cannot fill the store. An identity record leads from issuer and subject to a user.
package sessions

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"duan/internal/lib/password"
	"duan/internal/lib/seal"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/service/keys"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// Config is what a Service is made from.
type Config struct {
	Accounts *accounts.Accounts
	Keys     *keys.Service
	Records  store.Records
	Audit    *audit.Log
	Limits   *ratelimit.Limits
	Hasher   *password.Hasher
	// NoPasswords leaves sign-on and sign-in links as the ways into the dashboard.
	NoPasswords bool
	TwoFactor   Requirement
	// Sealer seals second factors, and is the same on every node.
	Sealer seal.Sealer
	Now    func() time.Time
}

// Service starts, resumes and ends sessions. It is safe for concurrent use.
type Service struct {
	accounts    *accounts.Accounts
	keys        *keys.Service
	records     store.Records
	audit       *audit.Log
	limits      *ratelimit.Limits
	hasher      *password.Hasher
	noPasswords bool
	twoFactor   Requirement
	sealer      seal.Sealer
	now         func() time.Time
}

// New returns a Service.
func New(c Config) *Service {
	s := &Service{
		accounts: c.Accounts, keys: c.Keys, records: c.Records, audit: c.Audit,
		limits: c.Limits, hasher: c.Hasher, noPasswords: c.NoPasswords, twoFactor: c.TwoFactor, sealer: c.Sealer, now: c.Now,
	}
	c.Accounts.OnRemoval(s.clearSignIns)
	c.Accounts.OnRemoval(s.clearFactor)
	return s
}

// secretHash is the SHA-256 of a token or an identity, in hex.
type secretHash string

func hashSecret(secret string) secretHash {
	sum := sha256.Sum256([]byte(secret))
	return secretHash(hex.EncodeToString(sum[:]))
}

func (s *Service) note(ctx context.Context, actor accounts.Actor, action, target, detail string) {
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: target, Detail: detail})
}
