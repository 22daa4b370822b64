package server

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"duan/internal/service/backup"
	"duan/internal/store"
	"duan/internal/store/storecopy"
)

// startMoving lets an admin move the service. ctx ends when the node begins to stop.
func (n *node) startMoving(ctx context.Context) error {
	config := backup.MoverConfig{
		Store: n.movable, Parse: parseTarget, Prepare: n.prepareToShare, Running: ctx,
		Audit: n.audit, Log: n.log, Now: n.now,
	}
	if n.filters != nil {
		config.Things = n.filters.Things
	}
	n.moving = backup.NewMover(config)
	return nil
}

func (n *node) prepareToShare(ctx context.Context, to store.Store) (share func(), err error) {
	n.warnOfUnsafeSettings(ctx, to)
	log, err := n.feed.OpenLog(ctx, to, n.now)
	return func() { n.feed.Share(log) }, err
}

// FinishMove is storecopy.FinishMove, for the store that was opened at an address.
func FinishMove(ctx context.Context, from, to store.Store, address string) (finished bool, _ error) {
	return storecopy.FinishMove(ctx, from, to, placeOf(address))
}

func parseTarget(address string) (backup.MoveTarget, bool) {
	_, shared := sharedEngine(address)
	return backup.MoveTarget{
		Place:   placeOf(address),
		Secrets: passwordsIn(address),
		Open:    func(ctx context.Context) (store.Store, error) { return openTarget(ctx, address) },
	}, shared
}

var errUnencodedURL = errors.New("percent-encode any @, /, ? or # in the URL's password, and any @ after its host")

// openTarget refuses a URL in which it is unclear where the password ends. Part of it
// could pass for the host, which errors repeat and the old store keeps.
func openTarget(ctx context.Context, address string) (store.Store, error) {
	_, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndex(rest, "@")
	if at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errUnencodedURL
	}
	return OpenStore(ctx, address)
}

// passwordsIn returns each form of a store's password. It is no URL parser, since it must
// also find a password in what is not quite a URL.
func passwordsIn(address string) (passwords []string) {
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
