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
	// maxAnswer is how much of an answer is read.
	maxAnswer = 64 << 10
)

// Networks are the private and loopback networks that admins' webhooks may reach.
type Networks []netip.Prefix

var (
	publicOnly    = ssrf.New()
	errPrivate    = errors.New("is a private address; the server needs it in --webhook-networks")
	errAdminsOnly = errors.New("the address is private, and only an admin's webhook may reach one")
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

// checkPublic is the check for members. Its error does not say what a private name resolves to.
func checkPublic(address netip.Addr) error {
	if Networks(nil).Check(address) != nil {
		return errAdminsOnly
	}
	return nil
}

func (s *Service) posterOf(h *hook) *poster {
	if s.hasAdminRights(h) {
		return s.adminPoster
	}
	return s.memberPoster
}

// poster signs and posts deliveries.
type poster struct {
	client *http.Client
	check  func(netip.Addr) error
	now    func() time.Time
}

// newPoster uses no proxy, since the address to check would then not be the one dialled.
func newPoster(check func(netip.Addr) error, now func() time.Time) *poster {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return check(dialled.Addr())
	}}
	return &poster{check: check, now: now, client: &http.Client{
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
	if err := p.check(address); err != nil {
		return err.Error()
	}
	return ""
}

// post tries a delivery once.
func (p *poster) post(ctx context.Context, h *hook, id string, t outbox.Type, items []item) Delivery {
	d := Delivery{ID: id, Type: t, Items: len(items), Time: p.now().UTC(), size: sizeOf(items)}
	err := p.request(ctx, h, &d, items)
	d.Millis = p.now().Sub(d.Time).Milliseconds()
	d.Private = errors.Is(err, errPrivate) || errors.Is(err, errAdminsOnly)
	lookup, _ := errors.AsType[*net.DNSError](err)
	switch failure, _ := errors.AsType[*url.Error](err); {
	case errors.Is(err, errAdminsOnly):
		d.Error = errAdminsOnly.Error()
	case lookup != nil: // Its own text has the address of the server's resolver.
		d.Error = "found no address for " + lookup.Name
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

func newPost(ctx context.Context, target string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "duan")
	// This lets net/http try again on a kept connection that the receiver has closed.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

// newRequest returns a delivery's signed request, in the webhook's format.
func newRequest(ctx context.Context, h *hook, d *Delivery, items []item) (*http.Request, error) {
	if h.format() != JSON {
		return chatRequest(ctx, h, h.wording().message(d.Type, items), d.Time)
	}
	body := bodyOf(d, items)
	signatures, err := h.signatures(d, body)
	if err != nil {
		return nil, err
	}
	request, err := newPost(ctx, h.URL, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(d.Time.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signatures)
	return request, nil
}

// request posts some items, and notes the answer in d.
func (p *poster) request(ctx context.Context, h *hook, d *Delivery, items []item) error {
	request, err := newRequest(ctx, h, d, items)
	if err != nil {
		return err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	d.Status = response.StatusCode
	d.retryAfter = retryafter.Parse(response.Header, p.now())
	// After 101 the body is the bare connection, to which no timeout applies.
	if d.Status == http.StatusSwitchingProtocols {
		return nil
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // An answer that is cut short is judged as it is.
	err = h.format().refusal(d.Status, answer)
	d.ChatRefused = err != nil
	return err
}
