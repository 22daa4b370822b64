package port

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
)

const patience = time.Minute

// quick takes the requests for paths under /quick, and says so in its answers.
type quick struct {
	// entered hears of a request for /quick/slow, which then waits for proceed.
	entered, proceed chan struct{}
}

func (quick) Takes(head []byte) bool { return bytes.HasPrefix(head, []byte("GET /quick")) }

func (q quick) Answer(e *Exchange) bool {
	if !q.Takes(e.Head) {
		return false
	}
	body := "shortcut"
	switch strings.Fields(string(e.Head))[1] {
	case "/quick/panic":
		panic("as asked")
	case "/quick/forwarded":
		e.Forwarded = true
	case "/quick/peer":
		body = e.Peer.String()
	case "/quick/large":
		body += strings.Repeat(" ", 32<<10)
	case "/quick/slow":
		q.entered <- struct{}{}
		<-q.proceed
	}
	e.Out = fmt.Appendf(e.Out, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	return true
}

func (q quick) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/slow" {
		q.entered <- struct{}{}
		<-q.proceed
	}
	switch r.URL.Path {
	case "/peer":
		fmt.Fprint(w, r.RemoteAddr)
		return
	case "/progress":
		fmt.Fprint(w, "begun;")
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
			fmt.Fprint(w, "cancelled")
		case <-time.After(halfCloseGrace / 2):
		}
		return
	case "/patient":
		select {
		case <-r.Context().Done():
			fmt.Fprint(w, "cancelled")
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s tls=%t %s", r.Proto, r.TLS != nil, body)
}

// rig is a running server, and a way to reach it.
type rig struct {
	*Server
	quick
	t *testing.T
	// trust is nil for plain HTTP.
	trust *tls.Config
}

// eachWay runs a test with the system's own path, the portable one, and TLS.
func eachWay(t *testing.T, change func(*Server), test func(r rig)) {
	t.Parallel()
	for _, way := range []string{"own", "portable", "tls"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			r := rig{t: t, quick: quick{entered: make(chan struct{}), proceed: make(chan struct{})}}
			config := Config{Shortcut: r.quick, Handler: r.quick, MaxConnections: 1000, IdleTimeout: patience}
			config.Log = slog.New(slog.DiscardHandler)
			if way == "tls" {
				sample := httptest.NewTLSServer(nil)
				sample.Close()
				config.TLS = &tls.Config{Certificates: sample.TLS.Certificates}
				r.trust = sample.Client().Transport.(*http.Transport).TLSClientConfig
				r.trust.ServerName = "example.com"
			}
			listener, err := Listen(t.Context(), "127.0.0.1:0")
			r.must(err)
			r.Server = New(listener, config)
			r.portable = way == "portable"
			if change != nil {
				change(r.Server)
			}
			served := make(chan error)
			go func() { served <- r.Serve() }()
			t.Cleanup(func() {
				r.Stop(t.Context())
				r.must(<-served)
			})
			test(r)
		})
	}
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

type client struct {
	rig
	net.Conn
	answers *bufio.Reader
}

func (r rig) dial() client { return r.dialAfter("") }

// dialAfter sends some bytes ahead of any handshake, as a proxy does.
func (r rig) dialAfter(header string) client {
	r.t.Helper()
	conn, err := net.Dial("tcp", r.listener.Addr().String())
	r.must(err)
	r.t.Cleanup(func() { conn.Close() })
	r.must(conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, header)
	r.must(err)
	if r.trust != nil {
		conn = tls.Client(conn, r.trust)
	}
	return client{rig: r, Conn: conn, answers: bufio.NewReader(conn)}
}

func get(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: a\r\n\r\n" }

func (c client) send(text string) {
	c.t.Helper()
	_, err := io.WriteString(c.Conn, text)
	c.must(err)
}

// want reads an answer for each text that its body must start with.
func (c client) want(starts ...string) {
	c.t.Helper()
	for _, start := range starts {
		response, err := http.ReadResponse(c.answers, nil)
		c.must(err)
		body, err := io.ReadAll(response.Body)
		c.must(errors.Join(err, response.Body.Close()))
		if !strings.HasPrefix(string(body), start) {
			c.t.Fatalf("the answer is %.80q, want %q", body, start)
		}
	}
}

func (c client) wantClosed() {
	c.t.Helper()
	if _, err := io.Copy(io.Discard, c.answers); errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the connection is still open")
	}
}

func TestAConnectionGoesToNetHTTPAndComesBack(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		smuggled := get("/quick")
		post := fmt.Sprintf("POST /a HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", len(smuggled), smuggled)
		usual := fmt.Sprintf("HTTP/1.1 tls=%t ", r.trust != nil)
		requests := []string{get("/quick"), post, get("/a"), get("/quick"), get("/quick"), post, get("/quick")}
		answers := []string{"shortcut", usual + smuggled, usual, "shortcut", "shortcut", usual + smuggled, "shortcut"}
		c := r.dial()
		for i, request := range requests {
			c.send(request)
			c.want(answers[i])
		}
		c.send(strings.Join(requests, ""))
		c.want(answers...)
	})
}

func TestAnswersWaitForAClientThatReadsLate(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		const requests = 500
		c := r.dial()
		c.send(strings.Repeat(get("/quick/large"), requests) + get("/a"))
		for range requests {
			c.want("shortcut")
		}
		c.want("HTTP/1.1")
	})
}

func TestSilentSlowAndIdleClientsAreCutOff(t *testing.T) {
	shorten := func(s *Server) { s.headTimeout, s.idleTimeout = 2*time.Second, time.Second }
	eachWay(t, shorten, func(r rig) {
		silent, slow, slowLater, idle := r.dial(), r.dial(), r.dial(), r.dial()
		slow.send("GET /qu")
		slowLater.send(get("/quick") + "GET /qu")
		idle.send(get("/quick"))
		slowLater.want("shortcut")
		idle.want("shortcut")
		for _, c := range []client{slow, slowLater, idle, silent} {
			c.wantClosed()
		}
	})
}

func TestAnIdleConnectionOutlastsItsRecheckAndAHalfClosedOneDoesNot(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		idle, leaving := r.dial(), r.dial()
		idle.send(get("/quick"))
		idle.want("shortcut")
		rechecked := time.After(recheckAfter + 2*tickEvery)
		leaving.send(get("/quick"))
		r.must(leaving.Conn.(interface{ CloseWrite() error }).CloseWrite())
		leaving.want("shortcut")
		leaving.wantClosed()
		<-rechecked
		idle.send(get("/quick"))
		idle.want("shortcut")
	})
}

func TestAPanicCostsOnlyItsConnection(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		doomed, other := r.dial(), r.dial()
		doomed.send(get("/quick/panic"))
		doomed.wantClosed()
		other.send(get("/quick"))
		other.want("shortcut")
	})
}

func TestAClientThatLeavesDuringItsAnswerCancelsTheRequest(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		c := r.dial()
		c.send("GET /progress HTTP/1.0\r\n\r\n")
		_, err := io.ReadFull(c.Conn, make([]byte, 1))
		r.must(err)
		r.must(c.Conn.(interface{ CloseWrite() error }).CloseWrite())
		if rest, _ := io.ReadAll(c.Conn); !strings.HasSuffix(string(rest), "cancelled") {
			r.t.Errorf("the answer ends as %q", rest)
		}
	})
}

func TestAFullPortDropsItsQuietestConnection(t *testing.T) {
	eachWay(t, func(s *Server) { s.gate.limit = 2 }, func(r rig) {
		busy, idle := r.dial(), r.dial()
		idle.send(get("/quick"))
		idle.want("shortcut")
		for began := time.Now(); !r.clock.Load().at.After(began.Add(tickEvery)); {
			time.Sleep(time.Millisecond)
		}
		busy.send(get("/quick"))
		busy.want("shortcut")
		r.dial()
		idle.wantClosed()
		busy.send(get("/quick"))
		busy.want("shortcut")
	})
}

func TestOnlySoManyLongHeadsMayBeArriving(t *testing.T) {
	lengthen := func(s *Server) { s.lender.server.ReadHeaderTimeout = 2 * patience }
	eachWay(t, lengthen, func(r rig) {
		long := "GET /quick HTTP/1.1\r\nHost: a\r\nPadding: " + strings.Repeat("a", 2*inputSize)
		stalled := r.dial()
		stalled.send(long)
		for r.lender.newest.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		prompt := r.dial()
		for range maxLongHeads + 1 {
			prompt.send(long + "\r\n\r\n")
			prompt.want("HTTP/1.1")
		}
		stalled.wantClosed()
	})
}

func TestAStopFinishesWhatIsUnderWay(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		idle, visiting, calling := r.dial(), r.dial(), r.dial()
		idle.send(get("/quick"))
		idle.want("shortcut")
		visiting.send(get("/quick/slow"))
		calling.send(get("/slow"))
		<-r.entered
		<-r.entered
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			r.Stop(context.WithoutCancel(r.t.Context()))
		}()
		idle.wantClosed()
		close(r.proceed)
		visiting.want("shortcut")
		calling.want("HTTP/1.1")
		<-stopped
		visiting.wantClosed()
		calling.wantClosed()
	})
}

func TestHTTP2IsForClientsThatOfferNothingElse(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		if r.trust == nil {
			return
		}
		for offersHTTP1, want := range map[bool]string{true: "shortcut", false: "HTTP/2.0 tls=true "} {
			transport := &http.Transport{Protocols: new(http.Protocols)}
			transport.TLSClientConfig = &tls.Config{RootCAs: r.trust.RootCAs}
			transport.Protocols.SetHTTP1(offersHTTP1)
			transport.Protocols.SetHTTP2(true)
			response, err := (&http.Client{Transport: transport}).Get("https://" + r.listener.Addr().String() + "/quick")
			r.must(err)
			if body, _ := io.ReadAll(response.Body); string(body) != want {
				r.t.Errorf("the answer is %q, want %q", body, want)
			}
			response.Body.Close()
			transport.CloseIdleConnections()
		}
	})
}

func TestOnlyAVisitorsIdleConnectionIsClosedEarly(t *testing.T) {
	allAreVisitors := func(s *Server) {
		s.isVisitor = func(netip.Addr) bool { return true }
		s.idleTimeout = 2 * patience
	}
	eachWay(t, allAreVisitors, func(r rig) {
		proxy, program := r.dial(), r.dial()
		proxy.send(get("/quick/forwarded"))
		proxy.want("shortcut")
		program.send(get("/a"))
		program.want("HTTP/1.1")
		program.send(get("/quick"))
		program.want("shortcut")
		visitor := r.dial()
		visitor.send(get("/quick"))
		visitor.want("shortcut")
		visitor.wantClosed()
		for _, kept := range []client{proxy, program} {
			kept.send(get("/quick"))
			kept.want("shortcut")
		}
	})
}

func TestEmptyLinesMayComeBeforeAnyRequest(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		c := r.dial()
		for _, path := range []string{"/a", "/a", "/quick", "/quick", "/a"} {
			c.send("\r\n" + get(path) + "\r\n")
			c.want(map[string]string{"/a": "HTTP/1.1", "/quick": "shortcut"}[path])
		}
	})
}

func TestAClientThatClosesItsSideStillGetsItsAnswer(t *testing.T) {
	eachWay(t, nil, func(r rig) {
		c := r.dial()
		c.send("GET /patient HTTP/1.0\r\n\r\n")
		r.must(c.Conn.(interface{ CloseWrite() error }).CloseWrite())
		c.want("HTTP/1.0")
	})
}

func TestAFullPortDropsIdleVisitorsBeforeAnUpload(t *testing.T) {
	eachWay(t, func(s *Server) { s.gate.limit = 2 }, func(r rig) {
		half := strings.Repeat("a", 4*uploadStep)
		upload := r.dial()
		upload.send(fmt.Sprintf("POST /a HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", 2*len(half), half))
		for began := time.Now(); !r.clock.Load().at.After(began.Add(2 * tickEvery)); {
			time.Sleep(time.Millisecond)
		}
		idle := r.dial()
		idle.send(get("/quick"))
		idle.want("shortcut")
		r.dial()
		idle.wantClosed()
		upload.send(half)
		upload.want("HTTP/1.1")
	})
}
