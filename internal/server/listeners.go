package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/web/httpx"
	"duan/internal/web/visit"
)

// listeners are the open ports. public is nil without --public-listen.
type listeners struct {
	main, public net.Listener
	// https is nil for plain HTTP.
	https *tls.Config
	gates []*httpx.Gate
}

func listen(s *Settings, https *tls.Config) (l listeners, err error) {
	l.https = https
	if l.main, err = l.open(s.Listen, connectionLimit(s)); err != nil {
		return l, fmt.Errorf("--listen: %w", err)
	}
	if s.PublicListen != "" {
		if l.public, err = l.open(s.PublicListen, connectionLimit(s)); err != nil {
			l.close()
			return l, fmt.Errorf("--public-listen: %w", err)
		}
	}
	return l, nil
}

// connectionLimit returns how many connections each port keeps. It leaves enough
// descriptors for the store, the journal and uploads.
func connectionLimit(s *Settings) int {
	const mostKeptBack = 256
	files := openFileLimit()
	room := files - min(files/2, mostKeptBack)
	if s.PublicListen != "" {
		room /= 2
	}
	return min(s.MaxConnections, room)
}

func (l *listeners) open(address string, limit int) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	g := httpx.NewGate(listener, limit)
	l.gates = append(l.gates, g)
	if l.https != nil {
		return tls.NewListener(g, l.https), nil
	}
	return g, nil
}

func (l *listeners) close() {
	for _, g := range l.gates {
		g.Stop()
	}
}

// url returns how this machine reaches a listener.
func (l *listeners) url(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme := "http://"
	if l.https != nil {
		scheme = "https://"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// serve answers requests until ctx ends, and then finishes those under way.
func (n *node) serve(ctx context.Context, l listeners) error {
	routes := n.newRouter()
	main := &http.Server{
		Handler:           routes,
		MaxHeaderBytes:    visit.MaxHeaders - 4096, // net/http allows 4 KiB more than it is told
		ReadHeaderTimeout: visit.ReadTimeout,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       visit.IdleTimeout,
		ErrorLog:          log.New(panicLog{n.log}, "", 0),
	}
	public := visit.NewFastServer(n.visits, routes.probe, n.log)

	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error {
		if err := main.Serve(l.main); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	if l.public != nil {
		running.Go(func() error { return public.Serve(l.public) })
	}
	<-ctx.Done()

	n.log.Info("stopping")
	routes.draining.Store(true)
	time.Sleep(n.settings.StopDelay)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestDrain)
	defer cancel()
	// Requests that outlast the wait are cut off, which is no failure of the stop.
	var stopping sync.WaitGroup
	stopping.Go(func() { _ = public.ShutdownWithContext(ctx) })
	if main.Shutdown(ctx) != nil {
		main.Close()
	}
	stopping.Wait()
	l.close()
	return running.Wait()
}

// panicLog keeps the panics that net/http reports. Its other complaints are
// about clients, and like the start of a panic's, they name addresses.
type panicLog struct {
	log *slog.Logger
}

func (p panicLog) Write(line []byte) (int, error) {
	if rest, ok := strings.CutPrefix(string(line), "http: panic serving "); ok {
		_, cause, _ := strings.Cut(rest, ": ")
		p.log.Error("a request panicked", "cause", cause)
	} else if strings.HasPrefix(string(line), "http: Accept error") {
		p.log.Error("connections cannot be accepted", "cause", string(line))
	}
	return len(line), nil
}
