package server

import (
	"context"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/lib/password"
	"duan/internal/lib/seal"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/service/keys"
	"duan/internal/service/sessions"
	"duan/internal/store/audit"
	"duan/internal/store/once"
)

// access is the parts that say who is asking, and whether they may.
type access struct {
	proxies  clientip.Proxies
	limits   *ratelimit.Limits
	hasher   *password.Hasher
	forms    *once.Results
	bans     *banlist.Bans
	audit    *audit.Log
	accounts *accounts.Accounts
	keys     *keys.Service
	sessions *sessions.Service
	// signOn is nil without --oidc-issuer.
	signOn *sessions.OIDC
}

func startAccess(ctx context.Context, b base) (_ *access, err error) {
	a := &access{
		hasher: password.NewHasher(),
		forms:  once.NewResults(b.store, b.now),
		bans:   banlist.NewBans(b.store),
		audit:  audit.NewLog(b.store, b.log, b.now),
	}
	if a.proxies, err = clientip.ParseProxies(b.settings.TrustedProxies); err != nil {
		return nil, err
	}
	var share func(ratelimit.Limiter) ratelimit.Limiter
	if b.redis != nil {
		share = func(local ratelimit.Limiter) ratelimit.Limiter { return b.redis.Limiter(local) }
	}
	a.limits = ratelimit.NewLimits(b.settings.Rates, b.secret.Derive("limits"), share, b.now)
	b.onClose(a.limits.Close)
	b.every(10*time.Minute, "trimming the results of forms", a.forms.Trim)
	b.every(time.Hour, "trimming the audit log", a.audit.Trim)
	if err := b.feed.Follow(ctx, changelog.Bans, a.bans.Refresh); err != nil {
		return nil, err
	}
	if a.accounts, err = openAccounts(ctx, b, a); err != nil {
		return nil, err
	}
	if a.keys, err = openKeys(ctx, b, a); err != nil {
		return nil, err
	}
	sealer, err := seal.New(b.secret.Derive("second factors"))
	if err != nil {
		return nil, err
	}
	a.sessions = sessions.New(sessions.Config{
		Accounts: a.accounts, Keys: a.keys, Records: b.store, Audit: a.audit, Limits: a.limits, Hasher: a.hasher,
		NoPasswords: b.settings.SignOn.Only, TwoFactor: b.settings.Require2FA, Sealer: sealer, Now: b.now,
	})
	if err := a.honourAdminKey(ctx, b); err != nil {
		return nil, err
	}
	if b.settings.SignOn.Issuer != "" {
		a.signOn, err = sessions.NewOIDC(sessions.OIDCConfig{
			OIDCOptions: b.settings.SignOn, DashboardURL: b.site.dashboardURL, Key: b.secret.Derive("sign-on"), Log: b.log, Now: b.now,
		})
	}
	return a, err
}

func openAccounts(ctx context.Context, b base, a *access) (*accounts.Accounts, error) {
	all, err := accounts.Open(ctx, accounts.Config{
		Records: b.store, Feed: b.feed, Audit: a.audit, DashboardURL: b.site.dashboardURL, Now: b.now,
	})
	if err != nil {
		return nil, err
	}
	holder := func(owner link.Owner) link.Owner { return all.Holder(owner).ID }
	a.bans.SetHolder(holder)
	all.OnChange(func() { a.bans.SetHolder(holder) })
	return all, nil
}

func openKeys(ctx context.Context, b base, a *access) (*keys.Service, error) {
	all, err := keys.Open(ctx, keys.Config{
		Accounts: a.accounts, Records: b.store, Feed: b.feed, Audit: a.audit, Limits: a.limits,
		AdminKey: b.settings.AdminKey, AllowAnonymous: b.settings.AllowAnonymous,
		SealKey: b.secret.Derive("sealed keys"), CutOff: b.cutOff, Now: b.now,
	})
	if err != nil {
		return nil, err
	}
	b.tryOnClose("saving when keys were used", all.SaveUses)
	b.every(time.Minute, "saving when keys were used", all.SaveUses)
	return all, nil
}

// honourAdminKey brings back the user whom --admin-key acts as.
func (a *access) honourAdminKey(ctx context.Context, b base) error {
	if b.settings.AdminKey == "" {
		return nil
	}
	if err := a.accounts.RestoreAdmin(ctx); err != nil {
		return err
	}
	if !a.keys.Administers(b.settings.AdminKey) {
		b.log.Warn("--admin-key does not work, since the links of the user admin have been handed over; use another admin's key")
	}
	return nil
}
