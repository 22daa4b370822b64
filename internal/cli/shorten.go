package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/web/api"
)

// maxBatchBytes keeps a batch of long URLs well within what the API takes.
const maxBatchBytes = 2 << 20

type shortenCommand struct {
	URLs           []string     `arg:"" name:"url" optional:"" sep:"none" help:"Destinations. With none, they are read from standard input, one a line."`
	Alias          string       `placeholder:"CODE" help:"A code of your own choosing."`
	Domain         string       `placeholder:"HOST" help:"A short domain other than the default."`
	Channel        string       `help:"Where the link is sent, such as sms."`
	Campaign       string       `placeholder:"NAME" help:"The campaign that the link belongs to, for good."`
	Team           string       `placeholder:"NAME" help:"The team that gets the link."`
	Settings       settingFlags `embed:""`
	Editable       bool         `help:"Let the link's destinations be changed later. Its preview says so."`
	Password       string       `help:"What visitors must type first."`
	Secret         bool         `help:"Use a random code of 16 characters, which cannot be guessed."`
	Reuse          bool         `default:"true" negatable:"" help:"Return the existing link for the same request, if the server reuses links."`
	IdempotencyKey string       `placeholder:"KEY" help:"Sent again, it returns the same link."`
	Remote
}

func (c *shortenCommand) request() (r link.Request, err error) {
	r = link.Request{
		Alias:          c.Alias,
		Domain:         c.Domain,
		Channel:        c.Channel,
		Campaign:       c.Campaign,
		Team:           c.Team,
		Editable:       c.Editable,
		Password:       c.Password,
		Secret:         c.Secret,
		IdempotencyKey: c.IdempotencyKey,
	}
	if !c.Reuse {
		r.Reuse = new(false)
	}
	r.Settings, err = c.Settings.settings()
	return r, err
}

func (c *shortenCommand) Run(ctx context.Context, console Console) error {
	single := c.Alias != "" || c.IdempotencyKey != ""
	if single && len(c.URLs) > 1 {
		return errSingle
	}
	template, err := c.request()
	if err != nil {
		return usageError{err}
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	s := &shortening{client: client, console: console, template: template, json: c.JSON, single: single, lone: len(c.URLs) == 1 && !c.JSON}
	for _, url := range c.URLs {
		if err := s.add(ctx, fmt.Sprintf("%.80q", url), url); err != nil {
			return err
		}
	}
	if len(c.URLs) == 0 {
		if err := s.read(ctx, bufio.NewReaderSize(interruptible(ctx, console.In), 2*link.MaxURL)); err != nil {
			return err
		}
	}
	if err := s.flush(ctx); err != nil || s.failed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d URLs were not shortened", s.failed, s.total)
}

var errSingle = usagef("--alias and --idempotency-key are for one URL at a time")

// shortening sends URLs in batches, and prints the results in order.
type shortening struct {
	client   *client
	console  Console
	template link.Request
	// lone is set for a single argument, whose error is the command's.
	json, single, lone bool

	waiting       []entry
	bytes         int
	total, failed int
}

// entry is a URL, where it came from, and why it cannot be sent, if it cannot.
type entry struct {
	place, url string
	refusal    *fault.Error
}

// read takes a URL from each line, and sends what it has whenever input pauses.
func (s *shortening) read(ctx context.Context, in *bufio.Reader) error {
	for number := 1; ; number++ {
		data, err := in.ReadSlice('\n')
		line := string(data)
		for errors.Is(err, bufio.ErrBufferFull) {
			// What has been read is already too long, and will be refused.
			_, err = in.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if strings.TrimSpace(line) != "" {
			if err := s.add(ctx, fmt.Sprintf("line %d", number), strings.TrimRight(line, "\r\n")); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
		if in.Buffered() == 0 {
			if err := s.flush(ctx); err != nil {
				return err
			}
		}
	}
}

func (s *shortening) add(ctx context.Context, place, url string) error {
	if s.total++; s.single && s.total > 1 {
		return errSingle
	}
	e := entry{place: place, url: url}
	if !utf8.ValidString(url) {
		// JSON would quietly replace the bad bytes, and so change the destination.
		e.refusal = errInputNotUTF8.New()
	}
	s.waiting = append(s.waiting, e)
	s.bytes += len(url) + s.template.BatchWeight()
	if len(s.waiting) < link.MaxBatch && s.bytes < maxBatchBytes {
		return nil
	}
	return s.flush(ctx)
}

func (s *shortening) flush(ctx context.Context) error {
	var requests []link.Request
	for _, e := range s.waiting {
		if e.refusal == nil {
			requests = append(requests, s.template)
			requests[len(requests)-1].LongURL = e.url
		}
	}
	results, err := s.client.createLinks(ctx, requests)
	if err != nil {
		return err
	}
	for _, e := range s.waiting {
		var result api.BatchResult
		if e.refusal != nil {
			result.Error = api.ProblemOf(e.refusal)
		} else {
			result, results = results[0], results[1:]
		}
		if err := s.print(e, result); err != nil {
			return err
		}
	}
	s.waiting, s.bytes = s.waiting[:0], 0
	return nil
}

// print writes a line for each URL, so that output lines up with input.
func (s *shortening) print(e entry, result api.BatchResult) (err error) {
	if result.Error != nil {
		s.failed++
		if s.lone {
			return errors.New(printable(result.Error.Detail))
		}
		fmt.Fprintf(s.console.Err, "%s: %s\n", e.place, printable(result.Error.Detail))
	}
	switch {
	case s.json && result.Error != nil:
		return s.console.printJSON(result)
	case s.json:
		return s.console.printJSON(result.Link)
	case result.Error != nil:
		_, err = fmt.Fprintln(s.console.Out)
	default:
		_, err = fmt.Fprintln(s.console.Out, printable(result.Link.ShortURL))
	}
	return err
}

// createLinks returns one result for each request. It waits out rate limits.
func (c *client) createLinks(ctx context.Context, requests []link.Request) ([]api.BatchResult, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	if c.key == "" && len(requests) == 1 {
		// A server that lets anyone shorten takes no batches from them.
		view, err := fetch[link.View](ctx, c, call{method: "POST", path: "/links", body: requests[0]})
		return []api.BatchResult{{Link: &view}}, err
	}
	whileLimited := func(err error, _ int) (time.Duration, bool) {
		return max(fault.Explain(err).RetryAfter(), time.Second), fault.Is(err, fault.RateLimited)
	}
	at := call{method: "POST", path: "/links/batch", body: api.Batch{Links: requests}}
	answer, err := fetchRetrying[api.BatchResults](ctx, c, at, whileLimited)
	return answer.Results, c.oneEach(len(requests), len(answer.Results), err)
}
