package sessions

import (
	"fmt"
	"slices"
)

const googleIssuer = "https://accounts.google.com"

// refusal is why someone may not sign in: shown is for them, and cause for the operator's log.
type refusal struct {
	shown, cause error
}

// admit returns nil if a rule lets a person in, and their role can be told.
func (o *OIDCOptions) admit(p person) *refusal {
	if o.AdminGroup != "" && p.groupsUnknown != nil {
		return &refusal{errGroupsUnknown.New(), p.groupsUnknown}
	}
	groups := o.allowed(groupPrefix)
	isMember := func(group string) bool { return slices.Contains(p.groups, group) }
	switch {
	case slices.Contains(o.Allow, everyone), slices.ContainsFunc(groups, isMember):
		return nil
	case slices.ContainsFunc(o.allowed(domainPrefix), p.isAt):
		return o.checkAddress(p)
	case len(groups) > 0 && p.groupsUnknown != nil:
		return &refusal{errGroupsUnknown.New(), p.groupsUnknown}
	}
	return &refusal{errNotAllowed.New(), fmt.Errorf("--oidc-allow does not match %q, in the groups %q", p.Email, p.groups)}
}

// checkAddress returns nil if the provider vouches that an address is the person's.
func (o *OIDCOptions) checkAddress(p person) *refusal {
	switch {
	case p.Verified == nil:
		return &refusal{errVerificationUnknown.New(string(p.Email)), fmt.Errorf(
			"the provider sends no email_verified for %q, which a domain: rule needs; "+
				"in Entra add the optional claim xms_edov, or else use a group: rule", p.Email)}
	case !bool(*p.Verified):
		return &refusal{errNotVerified.New(string(p.Email)), fmt.Errorf(
			"email_verified is false for %q; Authentik says so of everyone, "+
				"until its email scope mapping is replaced; or else use a group: rule", p.Email)}
	case o.Issuer == googleIssuer && !o.isManagedByGoogle(p):
		return &refusal{errPersonalAccount.New(string(p.Email)), fmt.Errorf(
			"the Google account %q is in no organization that a domain: rule names; its hd is %q", p.Email, p.Workspace)}
	}
	return nil
}

// isManagedByGoogle reports whether an account is Gmail's, or an allowed organization's. Anyone
// who once had a work address can keep a personal account under it, which stays verified.
func (o *OIDCOptions) isManagedByGoogle(p person) bool {
	isWorkspace := func(domain string) bool { return isSameDomain(string(p.Workspace), domain) }
	return p.isAt("gmail.com") || slices.ContainsFunc(o.allowed(domainPrefix), isWorkspace)
}
