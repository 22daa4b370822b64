package sessions

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"duan/internal/lib/seal"
	"duan/internal/service/accounts"
)

// Callback is where the provider sends people back to, below the base path.
const Callback = "/-/oidc/callback"

const (
	providerTimeout = 8 * time.Second
	// rediscoverAfter lets a provider move its endpoints.
	rediscoverAfter = time.Hour
)

// OIDCConfig is what an OIDC is made from.
type OIDCConfig struct {
	OIDCOptions
	// DashboardURL is what comes before /-/.
	DashboardURL string
	// Key seals attempts, and is the same on every node.
	Key [32]byte
	Log *slog.Logger
	Now func() time.Time
}

// OIDC has an OpenID Connect provider say who someone is, by the code flow with PKCE, state and
// nonce. The provider is asked only while someone signs on. It is safe for concurrent use.
type OIDC struct {
	options  OIDCOptions
	callback string
	sealer   seal.Sealer
	client   *http.Client
	log      *slog.Logger
	now      func() time.Time
	known    atomic.Pointer[provider]
}

// provider is what discovery has found.
type provider struct {
	*oidc.Provider
	oauth oauth2.Config
	found time.Time
}

// NewOIDC returns an OIDC. It does not reach the provider.
func NewOIDC(config OIDCConfig) (*OIDC, error) {
	sealer, err := seal.New(config.Key)
	return &OIDC{
		options:  config.OIDCOptions,
		callback: config.DashboardURL + Callback,
		sealer:   sealer,
		client:   &http.Client{Timeout: providerTimeout},
		log:      config.Log,
		now:      config.Now,
	}, err
}

func (s *OIDC) discover(ctx context.Context) (*provider, error) {
	if p := s.known.Load(); p != nil && s.now().Sub(p.found) < rediscoverAfter {
		return p, nil
	}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, s.client), s.options.Issuer)
	if err != nil {
		return nil, s.refuse(errProviderDown.New(), err)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := found.Claims(&offered); err != nil {
		return nil, s.refuse(errProviderDown.New(), err)
	}
	scopes := []string{oidc.ScopeOpenID, "email", "profile"}
	// Some providers give groups only for this scope, and others refuse a scope that they lack.
	if s.options.needsGroups() && slices.Contains(offered.Scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	p := &provider{Provider: found, found: s.now(), oauth: oauth2.Config{
		ClientID:     s.options.ClientID,
		ClientSecret: s.options.ClientSecret,
		Endpoint:     found.Endpoint(),
		RedirectURL:  s.callback,
		Scopes:       scopes,
	}}
	s.known.Store(p)
	return p, nil
}

// refuse logs a cause that is for the operator, and returns the refusal that is for the user.
func (s *OIDC) refuse(refusal, cause error) error {
	s.log.Warn("a sign-on failed", "error", fmt.Sprintf("%.500v", cause))
	return refusal
}

// Start returns the provider's page to send someone to, and what their browser is to keep for Finish.
func (s *OIDC) Start(ctx context.Context, purpose Purpose) (address, kept string, err error) {
	p, err := s.discover(ctx)
	if err != nil {
		return "", "", err
	}
	a := attempt{
		Purpose:  purpose,
		State:    rand.Text(),
		Nonce:    rand.Text(),
		Verifier: oauth2.GenerateVerifier(),
		Expires:  s.now().Add(AttemptLength),
	}
	kept, err = s.sealAttempt(a)
	options := []oauth2.AuthCodeOption{oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)}
	if purpose.Connect != 0 {
		options = append(options, oauth2.SetAuthURLParam("prompt", s.promptForAccount()))
	}
	return p.oauth.AuthCodeURL(a.State, options...), kept, err
}

// promptForAccount has the provider ask which account is meant. Every provider must know login, but Google lists only its own way.
func (s *OIDC) promptForAccount() string {
	if s.options.Issuer == googleIssuer {
		return "select_account"
	}
	return "login"
}

// Finish returns who the provider's answer vouches for, if they may sign in.
// The purpose is returned with any error that follows a genuine attempt.
func (s *OIDC) Finish(ctx context.Context, kept string, answer url.Values) (Identity, Purpose, error) {
	a, err := s.openAttempt(kept, answer.Get("state"))
	if err != nil {
		return Identity{}, Purpose{}, err
	}
	if code := answer.Get("error"); code != "" {
		return Identity{}, a.Purpose, errProviderRefused.New(code)
	}
	identity, err := s.identify(oidc.ClientContext(ctx, s.client), a, answer.Get("code"))
	return identity, a.Purpose, err
}

func (s *OIDC) identify(ctx context.Context, a attempt, code string) (Identity, error) {
	p, err := s.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	tokens, err := p.oauth.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.ErrorCode != "" {
		return Identity{}, s.refuse(errProviderRefused.New(refused.ErrorCode), err)
	}
	if err != nil {
		return Identity{}, s.refuse(errProviderDown.New(), err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	if algorithm := sharedSecretAlgorithm(raw); algorithm != "" {
		err := errSharedSecret.New(algorithm)
		return Identity{}, s.refuse(err, err)
	}
	token, who, err := s.verify(ctx, p, raw, a.Nonce)
	if err != nil {
		return Identity{}, s.refuse(errBadToken.New(), err)
	}
	if err := s.askUserInfo(ctx, p, tokens, token.Subject, &who); err != nil {
		return Identity{}, s.refuse(errProviderDown.New(), err)
	}
	if refused := s.options.admit(who); refused != nil {
		return Identity{}, s.refuse(refused.shown, refused.cause)
	}
	return Identity{Issuer: s.options.Issuer, Subject: token.Subject, Names: who.names(), Role: s.roleOf(who)}, nil
}

// sharedSecretAlgorithm returns a token's algorithm if that is an HMAC, which no published key can check.
func sharedSecretAlgorithm(raw string) string {
	signed, err := jose.ParseSignedCompact(raw, []jose.SignatureAlgorithm{jose.HS256, jose.HS384, jose.HS512})
	if err != nil {
		return ""
	}
	return signed.Signatures[0].Header.Algorithm
}

// verify checks an ID token. The library sees to its signature, issuer, audience and expiry.
func (s *OIDC) verify(ctx context.Context, p *provider, raw, nonce string) (*oidc.IDToken, person, error) {
	token, err := p.Verifier(&oidc.Config{ClientID: s.options.ClientID, Now: s.now}).Verify(ctx, raw)
	if err != nil {
		return nil, person{}, err
	}
	var claims json.RawMessage
	if err := token.Claims(&claims); err != nil {
		return nil, person{}, err
	}
	who, err := readPerson(claims, s.options.GroupsClaim)
	switch {
	case err != nil:
	case token.Nonce != nonce:
		err = errors.New("the token has another attempt's nonce")
	case token.Subject == "":
		err = errors.New("the token has no subject")
	case who.Party != "" && who.Party != s.options.ClientID:
		err = fmt.Errorf("the token was given to the client %q", who.Party)
	}
	return token, who, err
}

// askUserInfo completes a person, since many providers keep their ID tokens short.
func (s *OIDC) askUserInfo(ctx context.Context, p *provider, tokens *oauth2.Token, subject string, who *person) error {
	lacksGroups := who.groups == nil && s.options.needsGroups()
	lacksVerification := who.Verified == nil && s.options.admit(*who) != nil
	isComplete := who.Email != "" && !lacksGroups && !lacksVerification
	if isComplete || p.UserInfoEndpoint() == "" {
		return nil
	}
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errors.New("the user info is about someone else than the token")
	}
	var claims json.RawMessage
	if err := info.Claims(&claims); err != nil {
		return err
	}
	more, err := readPerson(claims, s.options.GroupsClaim)
	who.fillFrom(more)
	return err
}

func (s *OIDC) roleOf(who person) accounts.Role {
	switch {
	case s.options.AdminGroup == "":
		return ""
	case slices.Contains(who.groups, s.options.AdminGroup):
		return accounts.Admin
	}
	return accounts.Member
}
