package server

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/web/port"
)

// listeners are the open ports. public is nil without --public-listen, and plain without --http-listen.
type listeners struct {
	main, public, plain net.Listener
	secure              bool
}

func listen(ctx context.Context, s *Settings) (l listeners, err error) {
	l.secure = s.AutoHTTPS || s.TLSCert != ""
	if l.main, err = port.Listen(ctx, s.Listen); err != nil {
		return l, fmt.Errorf("--listen: %w", err)
	}
	if s.PublicListen != "" {
		if l.public, err = port.Listen(ctx, s.PublicListen); err != nil {
			l.close()
			return l, fmt.Errorf("--public-listen: %w", err)
		}
	}
	if s.HTTPListen != "" {
		if l.plain, err = port.Listen(ctx, s.HTTPListen); err != nil {
			l.close()
			return l, fmt.Errorf("--http-listen: %w", err)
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
	ports := 1
	for _, address := range []string{s.PublicListen, s.HTTPListen} {
		if address != "" {
			ports++
		}
	}
	return min(s.MaxConnections, room/ports)
}

func (l *listeners) close() {
	for _, listener := range []net.Listener{l.main, l.public, l.plain} {
		if listener != nil {
			listener.Close()
		}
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
	if l.secure {
		scheme = "https://"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// serve answers requests until ctx ends, and then finishes those under way.
func (n *node) serve(ctx context.Context, l listeners, https https) error {
	routes := n.newRouter(https.certificates)
	config := port.Config{TLS: https.config, MaxConnections: connectionLimit(n.settings), IdleTimeout: n.settings.IdleTimeout, Log: n.log}
	config.IsVisitor = func(peer netip.Addr) bool { return !n.access.proxies.Trusts(peer) }
	if n.settings.ProxyProtocol {
		config.IsProxy = n.access.proxies.Trusts
	}
	config.Shortcut, config.Handler = routes.Main()
	servers := []*port.Server{port.New(l.main, config)}
	if l.public != nil {
		config.Shortcut, config.Handler = routes.Public()
		servers = append(servers, port.New(l.public, config))
	}
	if l.plain != nil {
		config.TLS = nil
		config.Shortcut, config.Handler = routes.Plain(https.certificates)
		servers = append(servers, port.New(l.plain, config))
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, server := range servers {
		running.Go(server.Serve)
	}
	<-ctx.Done()

	n.log.Info("stopping")
	routes.Drain()
	for _, server := range servers {
		server.Drain()
	}
	time.Sleep(n.settings.StopDelay)
	// Requests that outlast the wait are cut off, which is no failure of the stop.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestDrain)
	defer cancel()
	var stopping sync.WaitGroup
	for _, server := range servers {
		stopping.Go(func() { server.Stop(ctx) })
	}
	stopping.Wait()
	return running.Wait()
}
