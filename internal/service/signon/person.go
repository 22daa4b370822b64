package signon

import (
	"encoding/json"
	"strings"

	"golang.org/x/net/idna"
)

// person is what a provider claims of someone.
type person struct {
	Email    string `json:"email"`
	Verified truth  `json:"email_verified"`
	Username string `json:"preferred_username"`
	Name     string `json:"name"`
	// Party is the client that a token for several audiences was given to.
	Party string `json:"azp"`

	// groups is nil if there is no such claim.
	groups []string
}

// truth is a claim that some providers send as text.
type truth bool

// UnmarshalJSON implements json.Unmarshaler.
func (t *truth) UnmarshalJSON(data []byte) error {
	*t = strings.Trim(string(data), `"`) == "true"
	return nil
}

// readPerson reads claims. The groups are a list, or a single name.
func readPerson(claims json.RawMessage, groupsClaim string) (p person, err error) {
	if err := json.Unmarshal(claims, &p); err != nil {
		return p, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(claims, &members); err != nil {
		return p, err
	}
	switch groups := members[groupsClaim]; {
	case len(groups) == 0:
	case groups[0] == '"':
		p.groups = make([]string, 1)
		err = json.Unmarshal(groups, &p.groups[0])
	default:
		err = json.Unmarshal(groups, &p.groups)
	}
	return p, err
}

// fillFrom adds what p lacks. An address and its verification go together.
func (p *person) fillFrom(other person) {
	if p.Email == "" {
		p.Email, p.Verified = other.Email, other.Verified
	}
	if p.groups == nil {
		p.groups = other.groups
	}
	if p.Username == "" && p.Name == "" {
		p.Username, p.Name = other.Username, other.Name
	}
}

// isAt reports whether the person's address is at exactly this domain.
func (p *person) isAt(domain string) bool {
	at := strings.LastIndexByte(p.Email, '@')
	own, err := idna.Punycode.ToASCII(p.Email[at+1:])
	if at < 0 || err != nil {
		return false
	}
	wanted, err := idna.Punycode.ToASCII(domain)
	return err == nil && strings.EqualFold(own, wanted)
}

// names returns what a new user may be called, the best first.
func (p *person) names() []string {
	mailbox, _, _ := strings.Cut(p.Email, "@")
	return []string{p.Username, mailbox, p.Name}
}
