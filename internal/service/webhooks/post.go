package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"duan/internal/lib/retryafter"
	"duan/internal/store/outbox"
)

const (
	// postTimeout is how long a receiver has to answer.
	postTimeout = 15 * time.Second
	// maxAnswer is how much of an answer is read, so that its connection can be used again.
	maxAnswer = 64 << 10
)

// Networks are the private and loopback networks that deliveries may reach.
type Networks []netip.Prefix

var (
	publicOnly = ssrf.New()
	errPrivate = errors.New("is a private address; the server needs it in --webhook-networks")
)

// Check returns an error unless an address is public or in one of the networks.
func (n Networks) Check(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	for _, network := range n {
		if network.Contains(address) {
			return nil
		}
	}
	if publicOnly.SafeAddr(address) != nil {
		return fmt.Errorf("%s %w", address, errPrivate)
	}
	return nil
}

// poster signs and posts deliveries.
type poster struct {
	client   *http.Client
	networks Networks
	now      func() time.Time
}

// newPoster uses no proxy, since the address to check would then not be the one dialled.
func newPoster(networks Networks, now func() time.Time) *poster {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return networks.Check(dialled.Addr())
	}}
	return &poster{networks: networks, now: now, client: &http.Client{
		Timeout:       postTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: maxAnswer,
		},
	}}
}

// warning says why a URL cannot be reached, if that shows without asking for its address.
func (p *poster) warning(target string) string {
	parsed, err := url.Parse(target)
	if err != nil {
		return ""
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	if err != nil {
		return ""
	}
	if err := p.networks.Check(address); err != nil {
		return err.Error()
	}
	return ""
}

// post tries a delivery once.
func (p *poster) post(ctx context.Context, h *hook, id string, t outbox.Type, items []item) Delivery {
	d := Delivery{ID: id, Type: t, Items: len(items), Time: p.now().UTC(), size: sizeOf(items)}
	err := p.request(ctx, h, &d, bodyOf(&d, items))
	d.Millis = p.now().Sub(d.Time).Milliseconds()
	d.Private = errors.Is(err, errPrivate)
	switch failure, _ := errors.AsType[*url.Error](err); {
	case failure != nil && failure.Timeout():
		d.Error = fmt.Sprintf("no answer within %v", postTimeout)
	case failure != nil: // Its own text has the URL, which may hold a secret.
		d.Error = fmt.Sprintf("%.300s", failure.Err)
	case err != nil:
		d.Error = err.Error()
	case d.Status/100 == 3:
		d.Error = fmt.Sprintf("the receiver answered %d, and redirects are not followed", d.Status)
	case d.Status/100 != 2:
		d.Error = fmt.Sprintf("the receiver answered %d", d.Status)
	default:
		d.Delivered = true
	}
	return d
}

// bodyOf joins the items as they are. A JSON encoder would read each of them again.
func bodyOf(d *Delivery, items []item) []byte {
	body := fmt.Appendf(nil, `{"type":%q,"timestamp":%q,"data":[`, d.Type, d.Time.Format(time.RFC3339))
	for i, it := range items {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, it.json...)
	}
	return append(body, "]}"...)
}

// request posts a body, and notes the answer in d.
func (p *poster) request(ctx context.Context, h *hook, d *Delivery, body []byte) error {
	signer, err := standardwebhooks.NewWebhook(h.Secret)
	if err != nil {
		return err
	}
	signature, err := signer.Sign(d.ID, d.Time, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "duan")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(d.Time.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	// This lets net/http try again on a kept connection that the receiver has closed.
	request.Header["Idempotency-Key"] = nil
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	d.Status = response.StatusCode
	d.retryAfter = retryafter.Parse(response.Header, p.now())
	// After 101 the body is the bare connection, to which no timeout applies.
	if d.Status != http.StatusSwitchingProtocols {
		_, _ = io.CopyN(io.Discard, response.Body, maxAnswer)
	}
	return nil
}
