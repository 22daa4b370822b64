package accounts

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
func (a *Accounts) SetLocalKey(key string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.local.hash = hashKey(key)
	a.local.unstored = strings.HasPrefix(key, localPrefix)
}

// Administers reports whether a key acts as an admin, with the full scope.
func (a *Accounts) Administers(key string) bool {
	actor, _ := a.identify(key)
	return actor.MayAdminister() == nil
}

// oldestAdmin is the user admin, unless that one has been removed or made a member.
func (a *Accounts) oldestAdmin() Actor {
	for u := range a.owners.after(0) {
		if u.isAdmin() {
			return a.actor(u.ID, Full)
		}
	}
	return Actor{}
}
