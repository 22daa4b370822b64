package accounts

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

const (
	adminName = "admin"
	// AnonymousName is the name of the user who stands for everyone without a key.
	AnonymousName = "anonymous"
	// MaxName is the most characters in the name of a user, a team or a key.
	MaxName = 64
	// maxPage is the most users or teams in a page.
	maxPage = 1000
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

// UserEdit changes a user.
type UserEdit struct {
	Role Role `json:"role" enum:"admin,member" example:"member"`
}

// UserQuery selects users. With neither Limit nor Cursor, it selects them all.
type UserQuery struct {
	Search string `query:"q" maxLength:"64" doc:"Part of a name, in any case."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"Without this or a cursor, every user is listed."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

func noUser(name string) *fault.Error {
	return errNoSuchUser.New(name).In("user")
}

func (r Role) check() error {
	if r != Admin && r != Member {
		return errBadRole.New().In("role")
	}
	return nil
}

// parseIDCursor returns the id that a page of users or teams follows.
func parseIDCursor(cursor string) (link.Owner, error) {
	id, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 32)
	if err != nil {
		return 0, fault.BadCursor()
	}
	return link.Owner(id), nil
}

// Users returns users, oldest first, and the cursor of the next page if there is one.
func (a *Accounts) Users(ctx context.Context, actor Actor, query UserQuery) (users []User, next string, err error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, "", err
	}
	if query.Limit < 0 || query.Limit > maxPage {
		return nil, "", fault.BadLimit(maxPage)
	}
	after, err := parseIDCursor(query.Cursor)
	if err != nil {
		return nil, "", err
	}
	if err := a.readNewOwners(ctx); err != nil {
		return nil, "", err
	}
	limit := maxOwners
	if query.Limit > 0 || query.Cursor != "" {
		limit = cmp.Or(query.Limit, maxPage)
	}
	search := link.Fold(strings.TrimSpace(query.Search))
	users = []User{}
	for r := range a.owners.after(after) {
		if !r.isPerson() || search != "" && !strings.Contains(link.Fold(r.Name), search) {
			continue
		}
		if len(users) == limit {
			return users, idText(users[limit-1].ID), nil
		}
		users = append(users, r.User)
	}
	return users, "", nil
}

// AddUser makes a user, who has no key yet.
func (a *Accounts) AddUser(ctx context.Context, actor Actor, request NewUser) (User, error) {
	if err := actor.MayAdminister(); err != nil {
		return User{}, err
	}
	r := ownerRecord{User: User{Name: request.Name, Role: cmp.Or(request.Role, Member)}}
	if err := r.Role.check(); err != nil {
		return User{}, err
	}
	if err := a.addOwner(ctx, &r); err != nil {
		return User{}, err
	}
	a.note(ctx, actor, "user.add", r.Name, string(r.Role))
	return r.User, a.setRole(ctx, actor, &r, r.Role)
}

// findPerson returns a user for an admin to act on.
func (a *Accounts) findPerson(ctx context.Context, actor Actor, nameOrID string) (*ownerRecord, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	r, err := a.find(ctx, nameOrID)
	if err == nil && !r.isPerson() {
		return nil, noUser(nameOrID)
	}
	return r, err
}

// EditUser changes a user's role.
func (a *Accounts) EditUser(ctx context.Context, actor Actor, nameOrID string, edit UserEdit) (User, error) {
	r, err := a.findPerson(ctx, actor, nameOrID)
	if err != nil {
		return User{}, err
	}
	if err := edit.Role.check(); err != nil {
		return User{}, err
	}
	user := r.User
	user.Role = edit.Role
	return user, a.setRole(ctx, actor, r, edit.Role)
}

// ActFor returns the user whom an actor may make a key or a sign-in link for:
// the actor, if nameOrID is empty, and anyone if the actor is an admin.
func (a *Accounts) ActFor(ctx context.Context, actor Actor, nameOrID string) (User, error) {
	if err := actor.MayManageAccess(); err != nil {
		return User{}, err
	}
	nameOrID = cmp.Or(nameOrID, idText(actor.ID))
	r, err := a.find(ctx, nameOrID)
	switch {
	case err != nil:
		return User{}, err
	case actor.Role != Admin && (!r.isUser() || r.ID != actor.ID):
		// The same whether or not there is such a user.
		return User{}, errOtherUserNeedsAdmin.New().In("user")
	case !r.isPerson():
		return User{}, noUser(nameOrID)
	}
	return r.User, nil
}

// OldestAdmin is the user admin, unless that one has been removed or made a member.
func (a *Accounts) OldestAdmin() Actor {
	for u := range a.owners.after(0) {
		if u.isAdmin() {
			return a.ActorOf(u.ID, Full)
		}
	}
	return Actor{}
}

func idText(user link.Owner) string { return strconv.FormatInt(int64(user), 10) }
