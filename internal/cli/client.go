package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/retry"
	"duan/internal/server/datadir"
	"duan/internal/web/api"
)

// Remote is the flags of every command that is a client of the API.
type Remote struct {
	Server string `group:"Connection" env:"DUAN_SERVER" placeholder:"URL" help:"The service. By default, the one that last ran on this machine."`
	Key    string `group:"Connection" env:"DUAN_KEY" placeholder:"KEY" help:"An API key. By default, the local service's admin key."`
	Data   string `group:"Connection" env:"DUAN_DATA" placeholder:"FOLDER" help:"The local service's data folder, if it is not the default."`
	JSON   bool   `help:"Print JSON, for programs."`
}

type client struct {
	server, key string
	// keyIsSaved is set if the key came from the data folder.
	keyIsSaved bool
	http       *http.Client
}

func (r *Remote) connect() (*client, error) {
	c := &client{server: strings.TrimRight(r.Server, "/"), key: r.Key}
	if c.server != "" && !strings.HasPrefix(c.server, "http://") && !strings.HasPrefix(c.server, "https://") {
		return nil, usagef("--server must start with http:// or https://")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if c.server == "" || c.key == "" {
		folder, err := datadir.Choose(r.Data)
		if err != nil {
			return nil, err
		}
		local, err := datadir.ReadClient(folder)
		if err != nil {
			return nil, err
		}
		if c.server = cmp.Or(c.server, local.Server); c.server == "" {
			return nil, fmt.Errorf("no service has run with the data folder %s; start one with `duan serve`, or pass --server and --key", folder)
		}
		// The saved key goes to the saved server and to no other.
		if c.key == "" && c.server == local.Server {
			c.key = local.Key
			c.keyIsSaved = true
		}
		if c.server == local.Server && local.Certificate != "" {
			if transport.TLSClientConfig, err = pinned(local.Certificate); err != nil {
				return nil, err
			}
		}
	}
	transport.ResponseHeaderTimeout = time.Hour // a backup is copied before its first byte
	transport.MaxIdleConnsPerHost = 8
	c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return c, nil
}

// call is one request to the API. body, if not nil, is sent as JSON.
type call struct {
	method, path string
	query        url.Values
	body         any
}

// open sends a call, and returns the body of a successful answer.
func (c *client) open(ctx context.Context, call call) (io.ReadCloser, error) {
	var payload bytes.Buffer
	if call.body != nil {
		if err := json.NewEncoder(&payload).Encode(call.body); err != nil {
			return nil, err
		}
	}
	query := url.Values{}
	for name, values := range call.query {
		for _, value := range values {
			if value != "" {
				query.Add(name, value)
			}
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.method, c.server+api.Prefix+call.path, &payload)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if ctx.Err() != nil {
		return nil, errInterrupted
	} else if errors.Is(err, errOtherCertificate) {
		return nil, fmt.Errorf("%s: %w", c.server, errors.Unwrap(err))
	} else if err != nil {
		return nil, fmt.Errorf("%s does not answer (%w); is `duan serve` running?", c.server, errors.Unwrap(err))
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, c.refusal(response)
}

func (c *client) refusal(response *http.Response) error {
	var problem api.Problem
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) != nil || problem.Reason == "" {
		return fmt.Errorf("%s answered %s, and not as duan's API does; check --server", c.server, printable(response.Status))
	}
	problem.Detail = printable(problem.Detail)
	if problem.Reason == fault.Unauthorized && c.key == "" {
		problem.Detail = "this server needs a key: pass --key or set DUAN_KEY"
	} else if problem.Reason == fault.Unauthorized && c.keyIsSaved {
		problem.Detail = "the server refuses the key in the data folder; check --data, or restart the server to have it save a new one"
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return problem.Err().After(time.Duration(seconds) * time.Second)
}

// do sends a call that has no answer to read.
func (c *client) do(ctx context.Context, call call) error {
	body, err := c.open(ctx, call)
	if err != nil {
		return err
	}
	return body.Close()
}

// fetch sends a call, and returns its answer.
func fetch[T any](ctx context.Context, c *client, call call) (answer T, err error) {
	body, err := c.open(ctx, call)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err == nil {
		err = api.ReadAnswer(data, &answer)
	}
	if err != nil {
		return answer, fmt.Errorf("the answer of %s cannot be read: %w", c.server, err)
	}
	return answer, nil
}

// fetchRetrying is fetch, repeated for as long as the policy says.
func fetchRetrying[T any](ctx context.Context, c *client, at call, policy retry.Policy) (answer T, err error) {
	err = retry.Do(ctx, policy, func() (err error) {
		answer, err = fetch[T](ctx, c, at)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return answer, errInterrupted
	}
	return answer, err
}
