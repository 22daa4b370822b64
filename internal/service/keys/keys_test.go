package keys

import (
	"slices"
	"sync"
	"testing"

	"duan/internal/service/accounts"
)

func TestNodesThatMakeKeysAtOnceKeepToTheLimit(t *testing.T) {
	first := newNode(t)
	mei := first.addUser("mei", accounts.Member)
	nodes := []node{first, openNode(t, first.records)}
	var makers sync.WaitGroup
	for i := range 16 {
		makers.Go(func() {
			for range 8 {
				if _, err := nodes[i%2].AddKey(t.Context(), mei, NewKey{}); err != nil && !errTooManyKeys.Is(err) {
					t.Error(err)
				}
			}
		})
	}
	makers.Wait()
	keys, _, err := first.List(t.Context(), admin, KeyQuery{})
	must(t, err)
	if len(keys) != maxKeysOfUser {
		t.Fatalf("%d keys were made", len(keys))
	}
	must(t, first.RemoveKey(t.Context(), mei, keys[0].ID))
	nodes[1].addKey("mei")
}

func TestPagesOfKeysAddUpToAllThatTheActorMaySee(t *testing.T) {
	n := newNode(t)
	mei := n.addUser("mei", accounts.Member)
	var all, hers []string
	for _, user := range []string{"mei", "admin", "mei", "mei", "admin"} {
		key, _ := n.addKey(user)
		all = append(all, key.ID)
		if user == "mei" {
			hers = append(hers, key.ID)
		}
	}
	for _, c := range []struct {
		actor accounts.Actor
		query KeyQuery
		want  []string
		pages int
	}{
		{admin, KeyQuery{}, all, 1},
		{admin, KeyQuery{Limit: 2}, all, 3},
		{admin, KeyQuery{Limit: 5}, all, 1},
		{admin, KeyQuery{User: "mei", Limit: 2}, hers, 2},
		{mei, KeyQuery{}, hers, 1},
		{mei, KeyQuery{Limit: 1}, hers, 3},
	} {
		var got []string
		pages := 0
		for query := c.query; pages == 0 || query.Cursor != ""; pages++ {
			keys, next, err := n.List(t.Context(), c.actor, query)
			must(t, err)
			for _, key := range keys {
				got = append(got, key.ID)
			}
			query.Cursor = next
		}
		if !slices.Equal(got, c.want) || pages != c.pages {
			t.Errorf("%+v gives %s %q in %d pages, want %q in %d", c.query, c.actor.Name, got, pages, c.want, c.pages)
		}
	}
	if err := n.RemoveKey(t.Context(), mei, all[1]); !errNoSuchKey.Is(err) {
		t.Errorf("revoking another's key gave %v", err)
	}
}

func TestALocalKeyActsAsTheOldestAdminOnItsOwnNode(t *testing.T) {
	n := newNode(t)
	n.addUser("mei", accounts.Member)
	second := n.addUser("second", accounts.Admin)
	n.addUser("third", accounts.Admin)
	key := NewLocalKey()
	n.SetLocalKey(key)
	must(t, n.accounts.RemoveUser(t.Context(), second, "admin", ""))

	actor, err := n.Authenticate(t.Context(), key, somewhere)
	must(t, err)
	if actor != second {
		t.Errorf("the key acts as %+v", actor)
	}
	if openNode(t, n.records).Administers(key) || n.Administers(NewLocalKey()) {
		t.Error("a local key works where it was not saved")
	}
}
