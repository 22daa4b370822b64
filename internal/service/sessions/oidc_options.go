package sessions

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// OIDCOptions are the operator's settings for single sign-on.
type OIDCOptions struct {
	Issuer       string   `name:"oidc-issuer" placeholder:"URL" help:"An OpenID Connect provider, for signing in to the dashboard. Its callback is /-/oidc/callback."`
	ClientID     string   `name:"oidc-client-id" placeholder:"ID" help:"The id that the provider has given to duan."`
	ClientSecret string   `name:"oidc-client-secret" placeholder:"SECRET" help:"The secret that goes with that id."`
	Allow        []string `name:"oidc-allow" placeholder:"RULE" help:"Who may sign in: domain:example.com for verified addresses, group:NAME, or * for everyone."`
	AdminGroup   string   `name:"oidc-admin-group" placeholder:"NAME" help:"At each sign-on, those in this group become admins, and all others members."`
	GroupsClaim  string   `name:"oidc-groups-claim" default:"groups" help:"The claim that lists a person's groups."`
	Only         bool     `name:"oidc-only" help:"Turn passwords off. The links of duan login still work."`
}

const (
	everyone     = "*"
	domainPrefix = "domain:"
	groupPrefix  = "group:"
)

// Check returns an error that names the first setting which cannot work.
func (o *OIDCOptions) Check() error {
	if o.Issuer == "" {
		if o.ClientID != "" || o.ClientSecret != "" || len(o.Allow) > 0 || o.AdminGroup != "" || o.Only {
			return errors.New("the other --oidc settings need --oidc-issuer")
		}
		return nil
	}
	issuer, err := url.Parse(o.Issuer)
	if err != nil || issuer.Host == "" || issuer.Scheme != "https" && issuer.Scheme != "http" {
		return fmt.Errorf("--oidc-issuer: %q is not a URL such as https://accounts.example.com", o.Issuer)
	}
	if o.ClientID == "" {
		return errors.New("--oidc-issuer needs --oidc-client-id")
	}
	if len(o.Allow) == 0 {
		return errors.New("--oidc-issuer needs --oidc-allow, such as domain:example.com, group:NAME, or * for everyone")
	}
	for _, rule := range o.Allow {
		if !isRule(rule) {
			return fmt.Errorf("--oidc-allow: %q is not like domain:example.com, group:NAME or *", rule)
		}
	}
	return nil
}

func isRule(rule string) bool {
	if domain, found := strings.CutPrefix(rule, domainPrefix); found {
		return domain != "" && !strings.ContainsAny(domain, "@*/ ")
	}
	return rule == everyone || strings.HasPrefix(rule, groupPrefix) && rule != groupPrefix
}

// allowed returns what the rules with a prefix name.
func (o *OIDCOptions) allowed(prefix string) (names []string) {
	for _, rule := range o.Allow {
		if name, found := strings.CutPrefix(rule, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

func (o *OIDCOptions) needsGroups() bool {
	return o.AdminGroup != "" || len(o.allowed(groupPrefix)) > 0
}
