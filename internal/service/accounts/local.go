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
	// check is called whenever a key may have stopped working.
	check func()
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

// OnChange has check called after each change to the users or the keys, before
// whoever made the change on this node is answered. It must change neither.
func (a *Accounts) OnChange(check func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.local.check = check
}

func (a *Accounts) changed() {
	a.mu.RLock()
	check := a.local.check
	a.mu.RUnlock()
	if check != nil {
		check()
	}
}

// oldestAdmin is the user admin, unless that one has been removed.
func (a *Accounts) oldestAdmin() Actor {
	if admin := a.actor(AdminID, Full); admin.Role == Admin {
		return admin
	}
	var oldest userRecord
	for _, u := range *a.users.Load() {
		if u.Role == Admin && !u.Removed && (oldest.ID == 0 || u.ID < oldest.ID) {
			oldest = u
		}
	}
	return a.actor(oldest.ID, Full)
}
