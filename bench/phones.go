package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/testlab/cluster"
)

// phoneTarget returns the row in which each visit comes on a new connection of TLS 1.3, with a
// certificate of P-256. Not every nginx has ML-KEM, so it takes part only with X25519.
func phoneTarget(exchange tls.CurveID) func(context.Context, rig) (report, error) {
	return func(ctx context.Context, r rig) (_ report, err error) {
		lab, err := cluster.NewIn(r.dir)
		if err != nil {
			return report{}, err
		}
		defer func() { err = errors.Join(err, lab.Close()) }()
		authority, err := lab.NewAuthority()
		if err != nil {
			return report{}, err
		}
		certificate, err := authority.Issue("127.0.0.1")
		if err != nil {
			return report{}, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: authority.Roots()}
		return onLargest(ctx, r, func(d *duan, s stock, found *report) error {
			d.rig.certificate = certificate
			d.rig.serveFlags = append(slices.Clip(r.serveFlags), "--tls-cert", certificate, "--tls-key", certificate)
			if err := d.restart(ctx); err != nil {
				return err
			}
			if _, err := d.settle(ctx); err != nil {
				return err
			}
			config := &tls.Config{RootCAs: authority.Roots(), CurvePreferences: []tls.CurveID{exchange}}
			return comparePhones(ctx, d, s.sample(r.links), config, found)
		})
	}
}

func comparePhones(ctx context.Context, d *duan, links []made, config *tls.Config, found *report) error {
	nginx, nginxOrigin, err := startNginx(ctx, d.rig, links)
	if err != nil {
		return err
	}
	defer nginx.Kill()
	order := rand.Perm(len(links))
	drawn := 0
	p := phones{rig: d.rig, config: config}
	p.visits = drawVisits(d.rig, len(links), func() made {
		drawn++
		return links[order[drawn-1]]
	})
	for range d.rig.rounds {
		if config.CurvePreferences[0] == tls.X25519 {
			theirs, err := p.measure(ctx, nginx, nginxOrigin)
			if err != nil {
				return err
			}
			found.nginx = append(found.nginx, theirs)
		}
		ours, err := p.measure(ctx, d.process, d.origin(mainListener))
		if err != nil {
			return err
		}
		found.duan = append(found.duan, ours)
	}
	// The client is slower than the servers, so the rate is reckoned from the CPU.
	found.headline = fmt.Sprintf("%.0f for each second of CPU", 1e6/median(found.duan, round.microsEach))
	if len(found.nginx) > 0 {
		found.headline = ratios(found.nginx, found.duan, round.microsEach) + ", " + found.headline
	}
	found.checked, err = checkStored(ctx, d)
	return err
}

// phones make visits as browsers do: they offer HTTP/2, and close the connection themselves.
type phones struct {
	rig    rig
	config *tls.Config
	visits []visit
	next   atomic.Int64
}

// measure runs one round against an idle server, and leaves it idle.
func (p *phones) measure(ctx context.Context, server *process, origin string) (round, error) {
	before, err := server.CPUTime()
	if err != nil {
		return round{}, err
	}
	first, start := p.next.Load(), time.Now()
	var group errgroup.Group
	for range p.rig.connections {
		group.Go(func() (err error) {
			for err == nil && time.Since(start) < time.Duration(p.rig.seconds)*time.Second {
				err = p.visit(ctx, origin)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return round{}, err
	}
	result := round{requests: p.next.Load() - first, elapsed: time.Since(start)}
	after, err := server.settle(ctx)
	if err != nil {
		return round{}, err
	}
	result.serverCPU = after - before
	result.peakMemory, err = server.PeakMemory()
	return result, err
}

func (p *phones) visit(ctx context.Context, origin string) error {
	v := p.visits[int(p.next.Add(1))%len(p.visits)]
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/"+v.code, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent(v.agent))
	request.Header.Set("X-Forwarded-For", v.address.String())
	for _, header := range browserHeaders {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	config := p.config.Clone()
	// With a cache, the client asks for session tickets.
	config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	phone := &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}
	defer phone.CloseIdleConnections()
	response, err := phone.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound {
		return fmt.Errorf("%s: got %s", request.URL, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
