package server

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"duan/internal/server/datadir"
	"duan/internal/service/keys"
)

// saveClient saves what lets the commands work with no set-up. It keeps an
// admin's key there for as long as the node runs, so that whoever can read the
// data folder can always get in.
func (n *node) saveClient(ctx context.Context, server string) error {
	saved, err := datadir.ReadClient(n.settings.Data)
	if err != nil {
		n.log.Warn("the local client's settings are being replaced", "error", err)
	}
	local := datadir.Client{Server: server}
	certificate := n.settings.TLSCert
	if n.settings.AutoHTTPS {
		certificate = localCertificatePath(n.settings.Data)
	}
	if certificate != "" {
		if local.Certificate, err = filepath.Abs(certificate); err != nil {
			return err
		}
	}
	if local.Key, err = n.chooseLocalKey(ctx, saved.Key); err != nil {
		return fmt.Errorf("making the admin key: %w", err)
	}
	n.access.keys.SetLocalKey(local.Key)
	if local != saved {
		err = local.Save(n.settings.Data)
	}
	if err != nil && saved.Key == "" {
		return fmt.Errorf("saving the admin key: %w", err)
	} else if err != nil {
		// A full disk must not keep links from redirecting.
		n.log.Warn("the local client's settings are out of date", "error", err)
	}
	n.keepLocalKeyWorking(local)
	return nil
}

func (n *node) chooseLocalKey(ctx context.Context, saved string) (string, error) {
	if saved != "" {
		n.access.keys.SetLocalKey(saved)
	}
	for _, key := range []string{saved, n.settings.AdminKey} {
		if n.access.keys.Administers(key) {
			return key, nil
		}
	}
	key, err := n.access.keys.FirstKey(ctx)
	if err == nil && key == "" {
		key = keys.NewLocalKey()
		n.log.Info("the data folder had no admin's key that works, and gets a new one")
	}
	return key, err
}

// keepLocalKeyWorking replaces the saved key when it is revoked, or its user removed.
func (n *node) keepLocalKeyWorking(local datadir.Client) {
	var mu sync.Mutex
	n.access.keys.OnChange(func() {
		mu.Lock()
		defer mu.Unlock()
		if n.access.keys.Administers(local.Key) {
			return
		}
		renewed := local
		renewed.Key = keys.NewLocalKey()
		n.access.keys.SetLocalKey(renewed.Key)
		if err := renewed.Save(n.settings.Data); err != nil {
			n.log.Warn("the key in the data folder no longer works, and a new one could not be saved", "error", err)
			return
		}
		local = renewed
		n.log.Info("the key in the data folder no longer worked, and has been replaced")
	})
}
