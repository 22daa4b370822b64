package accounts

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/store"
)

const (
	adminName     = "admin"
	anonymousName = "anonymous"
	rosterName    = "users"
	// maxUsers counts removed users too, and keeps the roster within a record.
	maxUsers = 10_000
	maxName  = 64
)

// User is someone who owns links.
type User struct {
	ID        link.Owner `json:"id"`
	Name      string     `json:"name"`
	Role      Role       `json:"role" enum:"admin,member"`
	CreatedAt time.Time  `json:"createdAt"`
}

// NewUser is a user as an admin asks for one.
type NewUser struct {
	Name string `json:"name" maxLength:"64" example:"mei"`
	Role Role   `json:"role,omitempty" enum:"admin,member" doc:"By default, member."`
}

// userRecord outlives its user, so that their links still have an owner's name.
type userRecord struct {
	User
	Removed bool `json:"removed,omitempty"`
}

// roster is all the users in one record, so that one compare-and-swap keeps
// names unique, ids unused and an admin in place. A user's id is their place in
// it, from 1.
type roster struct {
	Users []userRecord `json:"users"`
}

func (r *roster) find(nameOrID string) *userRecord {
	match := nameMatcher(nameOrID)
	var found *userRecord
	best := unlike
	for i := range r.Users {
		u := &r.Users[i]
		if u.Removed {
			continue
		}
		if recordName(u.ID) == nameOrID {
			return u
		}
		if fit := match(u.Name); fit > best {
			found, best = u, fit
		}
	}
	return found
}

func noUser(name string) *fault.Error {
	return errNoSuchUser.New(name).In("user")
}

func (a *Accounts) roster(ctx context.Context) (roster, error) {
	r, err := store.Load[roster](ctx, a.records, store.KindSystem, rosterName)
	if errors.Is(err, store.ErrNotFound) {
		return r, nil
	}
	return r, err
}

// FirstStart returns when a store's first users were made, or zero if they are yet to be.
func FirstStart(ctx context.Context, records store.Records) (time.Time, error) {
	r, err := store.Load[roster](ctx, records, store.KindSystem, rosterName)
	if errors.Is(err, store.ErrNotFound) {
		return time.Time{}, nil
	} else if err != nil || len(r.Users) == 0 {
		return time.Time{}, err
	}
	return r.Users[0].CreatedAt, nil
}

func (a *Accounts) refreshUsers(ctx context.Context, _ []string) error {
	r, err := a.roster(ctx)
	if err != nil {
		return err
	}
	users := make(map[link.Owner]userRecord, len(r.Users))
	for _, u := range r.Users {
		users[u.ID] = u
	}
	a.users.Store(&users)
	a.changed()
	return nil
}

func (a *Accounts) changeUsers(ctx context.Context, change func(*roster) error) error {
	return a.feed.Make(ctx, changelog.Change{Topic: changelog.Users}, func(ctx context.Context) error {
		_, err := store.Modify(ctx, a.records, store.KindSystem, rosterName, change)
		return err
	})
}

func (a *Accounts) addFirstUsers(r *roster) error {
	if len(r.Users) > 0 {
		return store.ErrUnchanged
	}
	now := a.now().UTC()
	r.Users = []userRecord{
		{User: User{ID: AdminID, Name: adminName, Role: Admin, CreatedAt: now}},
		{User: User{ID: AnonymousID, Name: anonymousName, Role: Member, CreatedAt: now}},
	}
	return nil
}

// bringAdminBack undoes the removal of the user admin, who keeps their links and
// none of their old ways in. A removal by format 1, or one cut short, left some.
func (a *Accounts) bringAdminBack(ctx context.Context) error {
	if err := a.endAccess(ctx, AdminID); err != nil {
		return err
	}
	err := a.changeUsers(ctx, func(r *roster) error {
		r.Users[0].Removed = false
		return nil
	})
	if err == nil {
		a.note(ctx, a.actor(AdminID, Full), "user.restore", adminName, "by --admin-key")
	}
	return err
}

// endAccess removes a user's password, sign-ins, sign-in link and keys.
func (a *Accounts) endAccess(ctx context.Context, user link.Owner) error {
	if err := a.clearSignIns(ctx, user); err != nil {
		return err
	}
	ids, err := a.keyIDs(ctx, user)
	if err != nil {
		return err
	}
	return a.deleteKeys(ctx, user, ids...)
}

func (a *Accounts) user(id link.Owner) (userRecord, bool) {
	u, known := (*a.users.Load())[id]
	return u, known
}

// Name returns an owner's name, even if they have been removed.
func (a *Accounts) Name(owner link.Owner) string {
	u, _ := a.user(owner)
	return u.Name
}

// Owner returns the user with a name or id. If none has it now, that is the last
// who had it, since their links remain.
func (a *Accounts) Owner(ctx context.Context, nameOrID string) (link.Owner, error) {
	r, err := a.roster(ctx)
	if err != nil {
		return 0, err
	}
	u := r.find(nameOrID)
	for i := len(r.Users) - 1; u == nil && i >= 0; i-- {
		r.Users[i].Removed = false
		u = (&roster{r.Users[i : i+1]}).find(nameOrID)
	}
	if u == nil {
		return 0, noUser(nameOrID)
	}
	return u.ID, nil
}

// Users returns the users, oldest first.
func (a *Accounts) Users(ctx context.Context, actor Actor) ([]User, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	r, err := a.roster(ctx)
	users := make([]User, 0, len(r.Users))
	for _, u := range r.Users {
		if !u.Removed && u.ID != AnonymousID {
			users = append(users, u.User)
		}
	}
	return users, err
}

// AddUser makes a user, who has no key yet.
func (a *Accounts) AddUser(ctx context.Context, actor Actor, request NewUser) (u User, err error) {
	if err := actor.MayAdminister(); err != nil {
		return u, err
	}
	u = User{Role: request.Role, CreatedAt: a.now().UTC()}
	if u.Name, err = cleanName(request.Name); err != nil {
		return u, err
	}
	switch {
	case u.Role == "":
		u.Role = Member
	case u.Role != Admin && u.Role != Member:
		return u, errBadRole.New().In("role")
	}
	err = a.changeUsers(ctx, func(r *roster) error {
		if r.find(u.Name) != nil || appearance(u.Name) == adminName {
			return errNameTaken.New(u.Name).In("name")
		} else if len(r.Users) >= maxUsers {
			return errTooManyUsers.New(maxUsers)
		}
		u.ID = link.Owner(len(r.Users) + 1)
		r.Users = append(r.Users, userRecord{User: u})
		return nil
	})
	if err == nil {
		a.note(ctx, actor, "user.add", u.Name, string(u.Role))
	}
	return u, err
}

// RemoveUser removes a user, their keys and their sign-ins. Their links go on working.
func (a *Accounts) RemoveUser(ctx context.Context, actor Actor, nameOrID string) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	var removed User
	err := a.changeUsers(ctx, func(r *roster) error {
		u := r.find(nameOrID)
		if u == nil || u.ID == AnonymousID {
			return noUser(nameOrID)
		}
		u.Removed, removed = true, u.User
		if !slices.ContainsFunc(r.Users, func(u userRecord) bool { return u.Role == Admin && !u.Removed }) {
			return errLastAdmin.New()
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.note(ctx, actor, "user.remove", removed.Name, "")
	return a.endAccess(ctx, removed.ID)
}

// ActFor returns the user whom an actor may make a key or a sign-in link for:
// the actor, if nameOrID is empty, and anyone if the actor is an admin.
func (a *Accounts) ActFor(ctx context.Context, actor Actor, nameOrID string) (User, error) {
	if err := actor.May(Full); err != nil {
		return User{}, err
	}
	if nameOrID == "" {
		nameOrID = strconv.FormatInt(int64(actor.ID), 10)
	}
	r, err := a.roster(ctx)
	if err != nil {
		return User{}, err
	}
	switch u := r.find(nameOrID); {
	case actor.Role != Admin && (u == nil || u.ID != actor.ID):
		// The same whether or not there is such a user.
		return User{}, errOtherUserNeedsAdmin.New().In("user")
	case u == nil || u.ID == AnonymousID:
		return User{}, noUser(nameOrID)
	default:
		return u.User, nil
	}
}
