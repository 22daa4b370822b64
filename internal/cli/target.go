package cli

import (
	"context"
	"net/url"
	"strings"

	"duan/internal/link"
)

// Target is the argument and flags of a command that acts on one link.
type Target struct {
	Code   string `arg:"" help:"A code, or a whole short URL."`
	Domain string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Remote
}

// locate connects, and returns a call to the link's route, less its method.
func (t *Target) locate(ctx context.Context) (*client, call, error) {
	c, err := t.connect()
	if err != nil {
		return nil, call{}, err
	}
	at, err := c.locate(ctx, link.Ref{Domain: t.Domain, Code: t.Code})
	return c, at, err
}

func (c *client) locate(ctx context.Context, ref link.Ref) (call, error) {
	ref, err := c.resolve(ctx, ref)
	return call{path: "/links/" + url.PathEscape(ref.Code), query: url.Values{"domain": {ref.Domain}}}, err
}

// resolve returns the link that a code or a short URL names.
func (c *client) resolve(ctx context.Context, ref link.Ref) (link.Ref, error) {
	whole := strings.Contains(ref.Code, "://")
	if host, _, inner := strings.Cut(ref.Code, "/"); whole || inner && strings.Contains(host, ".") {
		// Only the server knows its base path and domains. Without a scheme, what
		// looks like a short URL can still be an alias.
		view, err := fetch[link.View](ctx, c, call{method: "GET", path: "/lookup", query: url.Values{"shortURL": {ref.Code}}})
		if err == nil {
			ref = view.Ref()
		} else if whole {
			return link.Ref{}, err
		}
	}
	if strings.Trim(ref.Code, ".") == "" {
		return link.Ref{}, usagef("%q is not a code", ref.Code)
	}
	return ref, nil
}
