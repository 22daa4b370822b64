package api

import (
	"context"

	"duan/internal/service/accounts"
)

// UserList is the answer of GET /users.
type UserList struct {
	Users []accounts.User `json:"users" nullable:"false"`
}

// KeyList is the answer of GET /keys.
type KeyList struct {
	Keys []accounts.Key `json:"keys" nullable:"false"`
	Next string         `json:"next,omitempty"`
}

func (a *API) accountRoutes() {
	adds(a, operation("Users", "addUser", "POST", "/users", "Add a user"), a.Accounts.AddUser)
	route(a, operation("Users", "listUsers", "GET", "/users", "List the users"),
		func(ctx context.Context, actor accounts.Actor, _ *struct{}) (*body[UserList], error) {
			users, err := a.Accounts.Users(ctx, actor)
			return answer(UserList{users}, err)
		})
	removes(a, operation("Users", "removeUser", "DELETE", "/users/{id}", "Remove a user, by id or name, and their keys"), a.Accounts.RemoveUser)
	signOut := operation("Users", "signOutUser", "POST", "/users/{id}/sign-out",
		"End a user's sign-ins and sign-in links, and clear their password")
	removes(a, signOut, a.Accounts.SignOutUser)
	adds(a, operation("Users", "addLoginLink", "POST", "/login-links", "Make a link that signs in to the dashboard, once"), a.Accounts.AddLoginLink)

	adds(a, operation("Keys", "addKey", "POST", "/keys", "Make a key"), a.Accounts.AddKey)
	route(a, operation("Keys", "listKeys", "GET", "/keys", "List the keys, oldest first"),
		func(ctx context.Context, actor accounts.Actor, in *accounts.KeyQuery) (*body[KeyList], error) {
			keys, next, err := a.Accounts.Keys(ctx, actor, *in)
			return answer(KeyList{keys, next}, err)
		})
	removes(a, operation("Keys", "removeKey", "DELETE", "/keys/{id}", "Revoke a key"), a.Accounts.RemoveKey)
}
