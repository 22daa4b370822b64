package keys

import (
	"context"
	"net/netip"

	"duan/internal/service/accounts"
)

// A key for YOURLS's clients is stored sealed as well as hashed, since a signature that
// is made from a key can be checked only with the key itself.

// AuthenticateSignature is Authenticate for the sealed key that made a signature.
func (s *Service) AuthenticateSignature(
	ctx context.Context, signature string, signedBy func(key string) bool, from netip.Addr,
) (accounts.Actor, error) {
	for _, key := range s.unsealedKeys() {
		if signedBy(key) {
			return s.Authenticate(ctx, key, from)
		}
	}
	// This is no key, so it fails and counts as a wrong try.
	return s.Authenticate(ctx, "signature "+signature, from)
}

func (s *Service) unsealedKeys() (keys []string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, key := range s.unsealed {
		keys = append(keys, key)
	}
	return keys
}

// unseal keeps a sealed key in memory. The caller holds s.mu. A key that does not open still works by its hash.
func (s *Service) unseal(id, sealed string) {
	if key, err := s.sealer.Open(sealed, []byte(id)); err == nil {
		s.unsealed[id] = string(key)
	}
}
