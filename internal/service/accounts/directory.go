package accounts

import (
	"slices"
	"sync"
	"time"

	"duan/internal/link"
)

// ownerRecord is a user or a team as it is stored. It outlives them, so that their
// links still have an owner's name.
type ownerRecord struct {
	User
	Removed bool `json:"removed,omitempty"`
	IsTeam  bool `json:"isTeam,omitempty"`
	// SignsOn is set on a user whom a first sign-on made.
	SignsOn bool `json:"signsOn,omitempty"`
	// Heir holds the links of an owner who has been removed, if anyone does.
	Heir  link.Owner   `json:"heir,omitempty"`
	Teams []membership `json:"teams,omitempty"`

	version int64
}

// membership is a user's place in a team.
type membership struct {
	Team link.Owner `json:"team"`
	Role TeamRole   `json:"role"`
	// Joined tells this stay in the team from earlier ones.
	Joined time.Time `json:"joined"`
}

func (r *ownerRecord) exists() bool  { return r.ID != 0 && !r.Removed }
func (r *ownerRecord) isUser() bool  { return r.exists() && !r.IsTeam }
func (r *ownerRecord) isTeam() bool  { return r.exists() && r.IsTeam }
func (r *ownerRecord) isAdmin() bool { return r.isUser() && r.Role == Admin }

// isPerson leaves out the user who stands for everyone without a key.
func (r *ownerRecord) isPerson() bool { return r.isUser() && r.ID != AnonymousID }

func (r *ownerRecord) placeIn(team link.Owner) membership {
	for _, m := range r.Teams {
		if m.Team == team {
			return m
		}
	}
	return membership{}
}

func (r *ownerRecord) roleIn(team link.Owner) TeamRole { return r.placeIn(team).Role }

// directory is every user and team, in memory. Its records are replaced and never
// changed. A nil directory knows nobody.
type directory struct {
	mu sync.RWMutex
	ownerIndex
}

type ownerIndex struct {
	// records has each owner at their id less one.
	records []*ownerRecord
	// alike has the owners whose names have one appearance.
	alike map[string][]link.Owner
	// members has each team's users, and leavers those who left their links to each heir.
	members, leavers map[link.Owner][]link.Owner
	teams            []link.Owner
}

// nobody is the record of an id that is not known.
var nobody = &ownerRecord{}

func newOwnerIndex() ownerIndex {
	return ownerIndex{
		alike:   make(map[string][]link.Owner),
		members: make(map[link.Owner][]link.Owner),
		leavers: make(map[link.Owner][]link.Owner),
	}
}

func (x *ownerIndex) get(id link.Owner) *ownerRecord {
	if id < 1 || int(id) > len(x.records) {
		return nobody
	}
	return x.records[id-1]
}

// put ignores a record that is older than the one it has, so readings may come in any order.
func (x *ownerIndex) put(r *ownerRecord) {
	old := x.get(r.ID)
	if old.version >= r.version {
		return
	}
	for int(r.ID) > len(x.records) {
		x.records = append(x.records, nobody)
	}
	x.records[r.ID-1] = r
	if old == nobody {
		looks := Appearance(r.Name)
		x.alike[looks] = withID(x.alike[looks], r.ID)
		if r.IsTeam {
			x.teams = withID(x.teams, r.ID)
		}
	}
	for _, m := range old.Teams {
		x.members[m.Team] = withoutID(x.members[m.Team], r.ID)
	}
	for _, m := range r.Teams {
		x.members[m.Team] = withID(x.members[m.Team], r.ID)
	}
	if old.Heir != 0 {
		x.leavers[old.Heir] = withoutID(x.leavers[old.Heir], r.ID)
	}
	if r.Heir != 0 {
		x.leavers[r.Heir] = withID(x.leavers[r.Heir], r.ID)
	}
}

// withID adds an id to a sorted list.
func withID(ids []link.Owner, id link.Owner) []link.Owner {
	place, found := slices.BinarySearch(ids, id)
	if found {
		return ids
	}
	return slices.Insert(ids, place, id)
}

func withoutID(ids []link.Owner, id link.Owner) []link.Owner {
	return slices.DeleteFunc(ids, func(other link.Owner) bool { return other == id })
}

func (d *directory) put(r *ownerRecord) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ownerIndex.put(r)
}

func (d *directory) replace(index ownerIndex) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ownerIndex = index
}

func (d *directory) get(id link.Owner) *ownerRecord {
	if d == nil {
		return nobody
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.ownerIndex.get(id)
}

// last returns the highest id.
func (d *directory) last() link.Owner {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return link.Owner(len(d.records))
}

// after yields the owners whose ids follow one, oldest first.
func (d *directory) after(id link.Owner) func(yield func(*ownerRecord) bool) {
	return func(yield func(*ownerRecord) bool) {
		for next, last := id+1, d.last(); next <= last; next++ {
			if !yield(d.get(next)) {
				return
			}
		}
	}
}

func (d *directory) lookingLike(name string) []link.Owner {
	looks := Appearance(name)
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.Clone(d.alike[looks])
}

func (d *directory) membersOf(team link.Owner) []link.Owner {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.Clone(d.members[team])
}

func (d *directory) allTeams() []link.Owner {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.Clone(d.teams)
}

// holder returns who now has the links that are stored under an owner.
func (d *directory) holder(owner link.Owner) link.Owner {
	if d == nil {
		return owner
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	// Two nodes can hand two owners to each other at once, which leaves a ring. In a ring,
	// the walk comes round to one that goes at half its pace.
	slow := owner
	for step := 0; ; step++ {
		heir := d.ownerIndex.get(owner).Heir
		if heir == 0 || heir == slow {
			return owner
		}
		owner = heir
		if step%2 == 1 {
			slow = d.ownerIndex.get(slow).Heir
		}
	}
}

// holdings returns an owner, and all whose links have come to them.
func (d *directory) holdings(owner link.Owner) Owners {
	all := Owners{owner}
	if d == nil {
		return all
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for i := 0; i < len(all); i++ {
		for _, leaver := range d.leavers[all[i]] {
			if leaver != owner {
				all = append(all, leaver)
			}
		}
	}
	slices.Sort(all)
	return all
}
