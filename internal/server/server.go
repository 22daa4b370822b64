// Package server runs duan: it checks the settings, wires the services
// together, listens, and stops without losing a request or a click.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"duan/internal/server/datadir"
)

const (
	// requestDrain is how long requests under way get to finish at a stop, and
	// storeDrain how long the clicks then get to reach the store.
	requestDrain = 15 * time.Second
	storeDrain   = 60 * time.Second
)

var logLevels = map[string]slog.Level{
	"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
}

// Run serves until ctx ends. It tells the operator on out where it listens, and
// writes its log to logs.
func Run(ctx context.Context, settings Settings, out, logs io.Writer) (err error) {
	if err := settings.Check(); err != nil {
		return err
	}
	chosenFolder := settings.Data
	if settings.Data, err = datadir.Choose(settings.Data); err != nil {
		return err
	}
	if err := os.MkdirAll(settings.Data, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	if err := settings.checkSiteFolder(); err != nil {
		return err
	}
	options := &slog.HandlerOptions{Level: logLevels[settings.LogLevel]}
	p := &process{settings: &settings, now: time.Now, log: slog.New(slog.NewTextHandler(logs, options))}
	if settings.LogFormat == "json" {
		p.log = slog.New(slog.NewJSONHandler(logs, options))
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeDrain)
		defer cancel()
		err = errors.Join(err, p.close(ctx))
	}()
	return run(ctx, p, out, chosenFolder)
}

func run(ctx context.Context, p *process, out io.Writer, chosenFolder string) error {
	storage, err := openStorage(ctx, p)
	if err != nil {
		return err
	}
	ports, err := listen(ctx, p.settings)
	if err != nil {
		return err
	}
	defer ports.close()
	site, err := newSite(p, ports)
	if err != nil {
		return err
	}
	cluster, err := joinCluster(ctx, p, storage)
	if err != nil {
		return err
	}
	n, err := startNode(ctx, base{p, storage, cluster, site})
	if err != nil {
		return err
	}
	https, err := startHTTPS(ctx, n.base, ports)
	if err != nil {
		return err
	}
	if err := n.startChecks(ctx, ports, https); err != nil {
		return err
	}
	if err := n.saveClient(ctx, ports.url(ports.main)+site.Path()); err != nil {
		return err
	}
	if err := n.fillIfDemo(ctx); err != nil {
		return err
	}
	n.greet(ctx, out, ports, chosenFolder)
	return n.serve(ctx, ports, https)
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
	if saved, _ := datadir.ReadClient(n.settings.Data); saved.Key != "" {
		text += "The admin key is in " + datadir.ClientPath(n.settings.Data) + "\n"
	}
	if login, err := n.access.sessions.FirstLoginLink(ctx); err == nil && login != "" {
		text += "This link signs you in to the dashboard, once:\n\n    " + login + "\n\n"
	} else {
		text += "The dashboard is at " + n.site.dashboardURL + "/-/\n"
	}
	text += "Try this in another terminal:\n\n    " + commandName() + " shorten "
	if chosenFolder != "" {
		text += fmt.Sprintf("--data %q ", chosenFolder)
	}
	fmt.Fprint(out, text+"https://example.com/a/long/path\n\n")
}

// commandName returns how the user runs this program.
func commandName() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/duan"
	}
	return os.Args[0]
}
