package sessions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// person is what a provider claims of someone.
type person struct {
	Email    text `json:"email"`
	Username text `json:"preferred_username"`
	Name     text `json:"name"`
	// Verified is nil if the provider does not say.
	Verified *truth `json:"email_verified"`
	// Party is the client that a token for several audiences was given to.
	Party string `json:"azp"`
	// Workspace is the domain of the Google organization that manages the account.
	Workspace text `json:"hd"`
	// DomainVerified is Entra's word that the address's domain is verified.
	DomainVerified truth `json:"xms_edov"`
	// Home is where Entra says the account lives. For a guest that is not the Issuer.
	Home   text `json:"idp"`
	Issuer text `json:"iss"`

	// groups is nil if there is no such claim.
	groups []string
	// groupsUnknown, if set, is why the person's groups cannot be told. They may have some.
	groupsUnknown error
}

// text is a claim that counts as absent unless it is a string.
type text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *text) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// truth is a claim that some providers send as text.
type truth bool

// UnmarshalJSON implements json.Unmarshaler.
func (t *truth) UnmarshalJSON(data []byte) error {
	value := strings.Trim(string(data), `"`)
	*t = value == "true" || value == "1"
	return nil
}

// claimSet is a JSON object of claims.
type claimSet map[string]json.RawMessage

// find returns a claim, or nil. Dots in a name can lead into objects, as in realm_access.roles.
func (c claimSet) find(name string) json.RawMessage {
	if value, found := c[name]; found {
		return value
	}
	for i, letter := range name {
		var inner claimSet
		if letter != '.' || json.Unmarshal(c[name[:i]], &inner) != nil {
			continue
		}
		if value := inner.find(name[i+1:]); value != nil {
			return value
		}
	}
	return nil
}

func readPerson(claims json.RawMessage, groupsClaim string) (p person, err error) {
	if err := json.Unmarshal(claims, &p); err != nil {
		return p, err
	}
	var all claimSet
	if err := json.Unmarshal(claims, &all); err != nil {
		return p, err
	}
	isGuest := p.Home != "" && p.Home != p.Issuer
	if p.Verified == nil && bool(p.DomainVerified) && !isGuest {
		p.Verified = new(truth(true))
	}
	p.groups, p.groupsUnknown = readGroups(all, groupsClaim)
	return p, nil
}

// readGroups reads a list of names, a single name, or an object whose keys are the names.
func readGroups(all claimSet, claim string) ([]string, error) {
	value := all.find(claim)
	if value == nil {
		if all.find("_claim_names."+claim) != nil || claim == "groups" && all["hasgroups"] != nil {
			return nil, fmt.Errorf("the provider left out the claim %q, as Entra does above 200 groups; "+
				"have it send only the groups that are assigned to the application", claim)
		}
		return nil, nil
	}
	var list []string
	if json.Unmarshal(value, &list) == nil {
		return list, nil
	}
	var name string
	if json.Unmarshal(value, &name) == nil {
		return []string{name}, nil
	}
	// Zitadel's roles are such an object. One of lists, such as realm_access, holds no names in its keys.
	var byName map[string]claimSet
	if json.Unmarshal(value, &byName) == nil {
		return slices.Sorted(maps.Keys(byName)), nil
	}
	return nil, fmt.Errorf("the claim %q is no list of names; set --oidc-groups-claim to one that is, "+
		"such as realm_access.roles. It is %.200s", claim, value)
}

// fillFrom adds what p lacks. A verification counts only for the address that it came with.
func (p *person) fillFrom(other person) {
	if p.Email == "" {
		p.Email, p.Verified = other.Email, other.Verified
	}
	if p.Verified == nil && strings.EqualFold(string(p.Email), string(other.Email)) {
		p.Verified = other.Verified
	}
	if p.groups == nil && (other.groups != nil || other.groupsUnknown != nil) {
		p.groups, p.groupsUnknown = other.groups, other.groupsUnknown
	}
	if p.Username == "" && p.Name == "" {
		p.Username, p.Name = other.Username, other.Name
	}
}

// isAt reports whether the person's address is at exactly this domain.
func (p *person) isAt(domain string) bool {
	at := strings.LastIndexByte(string(p.Email), '@')
	return at >= 0 && isSameDomain(string(p.Email[at+1:]), domain)
}

func isSameDomain(claimed, domain string) bool {
	own, err := idna.Punycode.ToASCII(claimed)
	if err != nil {
		return false
	}
	wanted, err := idna.Punycode.ToASCII(domain)
	return err == nil && strings.EqualFold(own, wanted)
}

// names returns what a new user may be called, the best first.
func (p *person) names() []string {
	mailbox, _, _ := strings.Cut(string(p.Email), "@")
	return []string{string(p.Username), mailbox, string(p.Name)}
}
