package accounts

import (
	"context"
	"net/netip"
)

// A key for YOURLS's clients is stored sealed as well as hashed, since a signature that
// is made from a key can be checked only with the key itself.

// AuthenticateSignature is Authenticate for the sealed key that made a signature.
func (a *Accounts) AuthenticateSignature(
	ctx context.Context, signature string, signedBy func(key string) bool, from netip.Addr,
) (Actor, error) {
	for _, key := range a.unsealedKeys() {
		if signedBy(key) {
			return a.Authenticate(ctx, key, from)
		}
	}
	// This is no key, so it fails and counts as a wrong try.
	return a.Authenticate(ctx, "signature "+signature, from)
}

func (a *Accounts) unsealedKeys() (keys []string) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	for _, key := range a.unsealed {
		keys = append(keys, key)
	}
	return keys
}

// unseal keeps a sealed key in memory. The caller holds a.mu. A key that does not open still works by its hash.
func (a *Accounts) unseal(id, sealed string) {
	if key, err := a.sealer.Open(sealed, []byte(id)); err == nil {
		a.unsealed[id] = string(key)
	}
}
