package sessions

import (
	"crypto/subtle"
	"encoding/json"
	"time"

	"duan/internal/link"
	"duan/internal/store/once"
)

// AttemptLength is how long someone may spend on the provider's pages.
const AttemptLength = 15 * time.Minute

// Purpose is what is to follow once the provider has vouched for someone.
type Purpose struct {
	// Connect, if set, is the signed-in user who is connecting their account.
	Connect link.Owner `json:"connect,omitempty"`
	// Next is the page to go to.
	Next string `json:"next,omitempty"`
	// Draft finds what had been typed into that page.
	Draft once.Token `json:"draft,omitempty"`
}

// attempt is a sign-on that has begun. The browser keeps it, sealed, so that any node can finish it.
type attempt struct {
	Purpose
	State    string    `json:"state"`
	Nonce    string    `json:"nonce"`
	Verifier string    `json:"verifier"`
	Expires  time.Time `json:"expires"`
}

func (s *OIDC) sealAttempt(a attempt) (string, error) {
	plain, err := json.Marshal(a)
	return s.sealer.Seal(plain, nil), err
}

// openAttempt returns the attempt if it is the one that state names, and has not run out.
func (s *OIDC) openAttempt(sealed, state string) (a attempt, err error) {
	data, err := s.sealer.Open(sealed, nil)
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err != nil || subtle.ConstantTimeCompare([]byte(a.State), []byte(state)) == 0 || s.now().After(a.Expires) {
		return attempt{}, errAttemptLost.New()
	}
	return a, nil
}
