package keys

import (
	"time"

	"duan/internal/service/accounts"
)

// hasExpired takes the zero time for never.
func (s *Service) hasExpired(expiry time.Time) bool {
	return !expiry.IsZero() && !s.now().Before(expiry)
}

// expiryFor returns the expiry of a new key. A key cannot outlive itself by making another.
func (s *Service) expiryFor(maker accounts.Actor, asked time.Time) (time.Time, error) {
	if s.hasExpired(asked) {
		return asked, errKeyExpiryPast.New().In("expiresAt")
	}
	own := s.liveKey(maker.KeyID)
	if own != nil && !own.expires.IsZero() && (asked.IsZero() || asked.After(own.expires)) {
		return own.expires, nil
	}
	return asked.UTC(), nil
}
