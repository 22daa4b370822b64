package keys

import (
	"crypto/rand"
	"strings"
)

// localPrefix starts a key that no store holds. It works only on the node in
// whose data folder it is saved.
const localPrefix = "duan_local_"

// localKey is the key that the node has saved in its data folder.
type localKey struct {
	hash     keyHash
	unstored bool
}

// NewLocalKey returns a key that works once it is passed to SetLocalKey.
func NewLocalKey() string { return localPrefix + rand.Text() }

// SetLocalKey says which key is saved in the node's data folder. One that came
// from NewLocalKey then acts as the oldest admin, on this node alone.
func (s *Service) SetLocalKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.local.hash = hashKey(key)
	s.local.unstored = strings.HasPrefix(key, localPrefix)
}

// Administers reports whether a key acts as an admin, with the full scope.
func (s *Service) Administers(key string) bool {
	actor, live := s.identify(key)
	return actor.MayAdminister() == nil && (live == nil || !s.hasExpired(live.expires))
}
