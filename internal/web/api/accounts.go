package api

import (
	"context"

	"duan/internal/service/accounts"
	"duan/internal/service/keys"
)

// UserList is the answer of GET /users.
type UserList struct {
	Users []accounts.User `json:"users" nullable:"false"`
	Next  string          `json:"next,omitempty"`
}

// KeyList is the answer of GET /keys.
type KeyList struct {
	Keys []keys.Key `json:"keys" nullable:"false"`
	Next string     `json:"next,omitempty"`
}

type userEditInput struct {
	IDPath
	Body accounts.UserEdit
}

// Handover is what the routes take that remove a user or a team.
type Handover struct {
	GiveTo string `query:"giveTo" doc:"A user or team that gets the links and their statistics. It lifts no ban."`
}

type userRemoveInput struct {
	IDPath
	Handover
}

func (a *API) accountRoutes() {
	adds(a, operation("Users", "addUser", "POST", "/users", "Add a user"), a.Accounts.AddUser)
	route(a, operation("Users", "listUsers", "GET", "/users", "List the users, oldest first"),
		func(ctx context.Context, actor accounts.Actor, in *accounts.UserQuery) (*body[UserList], error) {
			users, next, err := a.Accounts.Users(ctx, actor, *in)
			return answer(UserList{users, next}, err)
		})
	route(a, operation("Users", "editUser", "PATCH", "/users/{id}", "Change a user's role"),
		func(ctx context.Context, actor accounts.Actor, in *userEditInput) (*body[accounts.User], error) {
			return answer(a.Accounts.EditUser(ctx, actor, in.ID, in.Body))
		})
	route(a, operation("Users", "removeUser", "DELETE", "/users/{id}", "Remove a user, by id or name, and their keys"),
		func(ctx context.Context, actor accounts.Actor, in *userRemoveInput) (*struct{}, error) {
			return nil, a.Accounts.RemoveUser(ctx, actor, in.ID, in.GiveTo)
		})
	signOut := operation("Users", "signOutUser", "POST", "/users/{id}/sign-out",
		"End a user's sign-ins and sign-in links, and clear their password")
	removes(a, signOut, a.Sessions.SignOutUser)
	reset := operation("Users", "resetTwoFactor", "POST", "/users/{id}/reset-2fa", "Turn off a user's two-factor sign-in")
	removes(a, reset, a.Sessions.ResetTwoFactor)
	adds(a, operation("Users", "addLoginLink", "POST", "/login-links", "Make a link that signs in to the dashboard, once"), a.Sessions.AddLoginLink)

	adds(a, operation("Keys", "addKey", "POST", "/keys", "Make a key"), a.Keys.AddKey)
	route(a, operation("Keys", "listKeys", "GET", "/keys", "List the keys, oldest first"),
		func(ctx context.Context, actor accounts.Actor, in *keys.KeyQuery) (*body[KeyList], error) {
			listed, next, err := a.Keys.List(ctx, actor, *in)
			return answer(KeyList{listed, next}, err)
		})
	removes(a, operation("Keys", "removeKey", "DELETE", "/keys/{id}", "Revoke a key"), a.Keys.RemoveKey)
}
