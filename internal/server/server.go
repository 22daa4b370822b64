// Package server runs duan: it checks the settings, wires the services
// together, listens, and stops without losing a request or a click.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"duan/internal/link"
)

const (
	// requestDrain is how long requests under way get to finish at a stop, and
	// storeDrain how long the clicks then get to reach the store.
	requestDrain = 15 * time.Second
	storeDrain   = 60 * time.Second
)

// Run serves until ctx ends. It tells the operator on out where it listens, and
// writes its log to logs.
func Run(ctx context.Context, settings Settings, out, logs io.Writer) (err error) {
	if err := settings.Check(); err != nil {
		return err
	}
	chosenFolder := settings.Data
	if settings.Data, err = DataFolder(settings.Data); err != nil {
		return err
	}
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	n := &node{settings: &settings, now: time.Now, log: slog.New(slog.NewTextHandler(logs, nil))}
	if settings.LogFormat == "json" {
		n.log = slog.New(slog.NewJSONHandler(logs, nil))
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeDrain)
		defer cancel()
		err = errors.Join(err, n.close(ctx))
	}()
	if err := n.loadFiles(); err != nil {
		return err
	}
	if err := n.openStore(ctx); err != nil {
		return err
	}
	https, err := n.secure(ctx)
	if err != nil {
		return err
	}
	ports, err := listen(ctx, &settings, https)
	if err != nil {
		return err
	}
	defer ports.close()
	if n.site, err = link.NewSite(cmp.Or(settings.BaseURL, ports.url(cmp.Or(ports.public, ports.main)))); err != nil {
		return fmt.Errorf("--base-url: %w", err)
	}
	n.dashboardURL = settings.dashboardURL(n.site, ports.url(ports.main))
	if err := n.start(ctx); err != nil {
		return err
	}
	if err := n.startCertificates(ports); err != nil {
		return err
	}
	if err := n.leaveLocal(ctx, ports.url(ports.main)+n.site.Path()); err != nil {
		return err
	}
	n.greet(ctx, out, ports, chosenFolder)
	return n.serve(ctx, ports)
}

func (n *node) greet(ctx context.Context, out io.Writer, ports listeners, chosenFolder string) {
	n.log.Info("started", "listen", ports.main.Addr().String(), "baseURL", n.site.URL(""), "data", n.settings.Data)
	text := "Listening on " + ports.url(ports.main) + "\n"
	if ports.public != nil {
		text += "Visitors' port on " + ports.url(ports.public) + "\n"
	}
	if ports.plain != nil {
		text += "Plain HTTP on " + ports.plain.Addr().String() + "\n"
	}
	if saved, _ := ReadLocal(n.settings.Data); saved.Key != "" {
		text += "The admin key is in " + localPath(n.settings.Data) + "\n"
	}
	if login, err := n.accounts.FirstLoginLink(ctx); err == nil && login != "" {
		text += "This link signs you in to the dashboard, once:\n\n    " + login + "\n\n"
	} else {
		text += "The dashboard is at " + n.dashboardURL + "/-/\n"
	}
	text += "Try this in another terminal:\n\n    " + commandName() + " shorten "
	if chosenFolder != "" {
		text += fmt.Sprintf("--data %q ", chosenFolder)
	}
	fmt.Fprint(out, text+"https://example.com/a/long/path\n\n")
}
