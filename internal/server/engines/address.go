package engines

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"duan/internal/store"
)

// SQLitePath returns the file that a store's URL names, if it names one.
func SQLitePath(address string) (string, bool) {
	path, isFile := strings.CutPrefix(address, "sqlite:")
	return strings.TrimPrefix(path, "//"), isFile && path != ""
}

// IsShared reports whether an address names a database server.
func IsShared(address string) bool {
	_, found := sharedEngine(address)
	return found
}

// PlaceOf returns a store's URL without its user, password and options.
func PlaceOf(address string) string {
	if path, isFile := SQLitePath(address); isFile {
		if absolute, err := filepath.Abs(path); err == nil {
			return absolute
		}
		return path
	}
	scheme, rest, _ := strings.Cut(address, "://")
	// A password may hold a bare "?", so the user goes before the options do.
	authority, _, _ := strings.Cut(rest, "/")
	rest, _, _ = strings.Cut(rest[strings.LastIndex(authority, "@")+1:], "?")
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

var errUnencodedURL = errors.New("percent-encode any @, /, ? or # in the URL's password, and any @ after its host")

// OpenTarget is Open for the target of a move. It refuses a URL in which it is unclear where the password ends. Part of it
// could pass for the host, which errors repeat and the old store keeps.
func OpenTarget(ctx context.Context, address string) (store.Store, error) {
	_, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndex(rest, "@")
	if at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errUnencodedURL
	}
	return Open(ctx, address)
}

// PasswordsIn returns each form of a store's password. It is no URL parser, since it must
// also find a password in what is not quite a URL.
func PasswordsIn(address string) (passwords []string) {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		_, password, _ := strings.Cut(rest[:at], ":")
		passwords = append(passwords, password)
	}
	if _, option, found := strings.Cut(rest, "password="); found {
		password, _, _ := strings.Cut(option, "&")
		passwords = append(passwords, password)
	}
	for _, password := range passwords {
		if plain, err := url.PathUnescape(password); err == nil {
			passwords = append(passwords, plain)
		}
	}
	return slices.DeleteFunc(passwords, func(password string) bool { return password == "" })
}
