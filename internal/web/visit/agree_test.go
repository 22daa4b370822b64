package visit

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http/httpguts"

	"duan/internal/service/visits"
	"duan/internal/web/port"
)

// witness notes every request as the program sees it, on either path.
type witness struct {
	mu   sync.Mutex
	seen []string
}

func (w *witness) note(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, text)
}

func (w *witness) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen := w.seen
	w.seen = nil
	return seen
}

func (*witness) PlaceHeaders() visits.PlaceHeaders {
	return visits.PlaceHeaders{Country: "Cf-Ipcountry", Region: "Cf-Region"}
}

func (w *witness) Serve(_ context.Context, v *visits.Visit) visits.Answer {
	w.note(fmt.Sprintf("%+v", *v))
	if strings.Contains(v.Path, "gone") {
		return visits.Answer{Status: 429, Page: visits.PageTooMany, RetryAfter: time.Second}
	}
	return visits.Answer{Status: 302, Location: "https://example.com" + v.Path}
}

func isVisit(path string) bool { return !strings.HasPrefix(path, "/api/") }

func (w *witness) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.ContentLength < 0 {
		out.Header().Set("Connection", "close") // as a port does
	}
	if isVisit(r.URL.Path) {
		NewHandler(w, isVisit).ServeHTTP(out, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	w.note(fmt.Sprintf("%s %s %q %q %t", r.Method, r.RequestURI, r.Header, body, err == nil))
}

const browser = "GET /abc?x=1 HTTP/1.1\r\nHost: s.example\r\nUser-Agent: Mozilla/5.0 (iPhone)\r\n" +
	"Referer: https://a.example/\r\nConnection: keep-alive\r\n\r\n"

// Requests are put together from these, so that most are nearly plain.
var (
	requestLines = []string{
		"GET /abc HTTP/1.1", "GET /%E6%98%A5?a=%zz HTTP/1.1", "GET /gone HTTP/1.1", "GET /api/v1 HTTP/1.1", "GET /%61pi/v1 HTTP/1.1",
		"GET /% HTTP/1.1", "GET //a#b? HTTP/1.1", "GET /春 HTTP/1.1", "GET http://b/abc HTTP/1.1", "GET /abc HTTP/1.0",
		"GET  /abc HTTP/1.1", "get /abc HTTP/1.1", "HEAD /abc HTTP/1.1", "POST /abc HTTP/1.1", "POST /api/v1 HTTP/1.1",
		"OPTIONS * HTTP/1.1", "\r\nGET /abc HTTP/1.1",
	}
	headerLines = []string{
		"Host: b", "host:", "User-Agent: \t a\tb ", "USER-AGENT:é", "Referer: a\x7f", "Referer: a\rb", " folded", "Bad Name: a", ": a", "Host : a",
		"X-Forwarded-For: 10.0.0.1", "x-forwarded-for:", "CF-IPCountry: CN", "cf-region: Hubei", "Accept: text/html", "X-Real-IP: 192.0.2.1",
		"Sec-Purpose: prefetch", "Purpose: preview", "Purpose: none",
		"Cookie: duan_language=zh-Hant", "Accept-Language: zh-CN", "Connection: close", "Connection: Keep-Alive", "Connection: close, te",
		"Content-Length: 0", "Content-Length: 5", fmt.Sprint("Content-Length: ", len(browser)), "Transfer-Encoding: chunked",
		"Expect: 100-continue", "Upgrade: h2c", "Padding: " + strings.Repeat("a", 4000),
	}
	bodies = []string{"", "", "", "", "", "", "a=bcd", "0\r\n\r\n", "\r\n"}
)

func pick(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

func randomHead(random *rand.Rand) string {
	ends := append(slices.Repeat([]string{"\r\n"}, 30), "\n")
	head := pick(random, requestLines[:1+random.IntN(len(requestLines))]) + pick(random, ends) + "Host: a" + pick(random, ends)
	for range random.IntN(4) {
		head += pick(random, headerLines) + pick(random, ends)
	}
	return head + pick(random, ends)
}

func FuzzWhatTheShortcutTakesNetHTTPAnswersAlike(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		f.Add([]byte(randomHead(random)))
	}
	w := new(witness)
	handler := NewHandler(w, isVisit)
	if !handler.Takes([]byte(browser)) {
		f.Fatal("a browser's request is not taken")
	}
	f.Fuzz(func(t *testing.T, head []byte) {
		exchange := port.Exchange{Head: head, Peer: netip.MustParseAddr("192.0.2.1"), Date: "today"}
		taken := handler.Answer(&exchange)
		quick := w.take()
		if taken != handler.Takes(head) || !taken && len(quick)+len(exchange.Out) > 0 {
			t.Fatalf("taken is %t, but it saw %q and wrote %q", taken, quick, exchange.Out)
		}
		if !taken {
			return
		}
		rest := bufio.NewReader(bytes.NewReader(head))
		request, err := http.ReadRequest(rest)
		if err != nil || rest.Buffered() > 0 || request.ContentLength != 0 || request.Close != exchange.Last {
			t.Fatalf("net/http reads %+v, %v, and leaves %d bytes", request, err, rest.Buffered())
		}
		request.RemoteAddr = "192.0.2.1:1"
		recorder := httptest.NewRecorder()
		w.ServeHTTP(recorder, request)
		if usual := w.take(); !slices.Equal(quick, usual) {
			t.Fatalf("the shortcut saw\n%q\nand net/http\n%q", quick, usual)
		}
		wantSameAnswer(t, exchange.Out, recorder)
	})
}

func wantSameAnswer(t *testing.T, written []byte, want *httptest.ResponseRecorder) {
	rest := bufio.NewReader(bytes.NewReader(written))
	got, err := http.ReadResponse(rest, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	for _, name := range []string{"Date", "Content-Length"} {
		got.Header.Del(name)
		want.Header().Del(name)
	}
	if err != nil || rest.Buffered() > 0 || got.StatusCode != want.Code ||
		!reflect.DeepEqual(got.Header, want.Header()) || string(body) != want.Body.String() {
		t.Fatalf("the shortcut wrote %.400q, and net/http %d %q %.200q", written, want.Code, want.Header(), want.Body)
	}
}

func FuzzAPortSeesTheSameRequestsAsNetHTTP(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		stream := ""
		for range 1 + random.IntN(5) {
			stream += pick(random, []string{browser, randomHead(random), randomHead(random)}) + pick(random, bodies)
		}
		f.Add([]byte(stream), uint16(random.IntN(len(stream))), uint16(random.IntN(len(stream))))
	}
	for cut := range uint16(len(browser)) {
		f.Add([]byte(browser+"POST /api/v1 HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nab"+browser), cut, uint16(len(browser)))
	}
	w := new(witness)
	reference := httptest.NewUnstartedServer(w)
	reference.Config.ErrorLog = log.New(io.Discard, "", 0)
	reference.Config.MaxHeaderBytes = port.MaxHead - 4096
	reference.Start()
	f.Cleanup(reference.Close)
	listener, err := port.Listen(f.Context(), "127.0.0.1:0")
	if err != nil {
		f.Fatal(err)
	}
	server := port.New(listener, port.Config{
		Shortcut: NewHandler(w, isVisit), Handler: w, MaxConnections: 100, IdleTimeout: time.Minute,
		Log: slog.New(slog.DiscardHandler),
	})
	go func() { _ = server.Serve() }() // A failure shows as a difference.
	f.Cleanup(func() { server.Stop(f.Context()) })

	f.Fuzz(func(t *testing.T, stream []byte, firstPiece, secondPiece uint16) {
		first := min(int(firstPiece), len(stream))
		second := min(first+int(secondPiece), len(stream))
		// The last request spares the wait for the end of the stream to be noticed.
		last := append(slices.Clone(stream[second:]), "GET /last HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"...)
		converse(t, reference.Listener.Addr(), withoutEmptyLines(slices.Concat(stream[:second], last)))
		want := w.take()
		converse(t, listener.Addr(), stream[:first], stream[first:second], last)
		if got := w.take(); !slices.Equal(got, want) {
			t.Fatalf("the port saw\n%s\nand net/http\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
}

// withoutEmptyLines drops the line ends before each request, which the port skips and net/http refuses.
func withoutEmptyLines(stream []byte) (kept []byte) {
	for {
		stream = bytes.TrimLeft(stream, "\r\n")
		source := bytes.NewReader(stream)
		in := bufio.NewReader(source)
		request, err := http.ReadRequest(in)
		if err == nil {
			_, err = io.Copy(io.Discard, request.Body)
		}
		if err != nil {
			return append(kept, stream...)
		}
		length := len(stream) - source.Len() - in.Buffered()
		kept, stream = append(kept, stream[:length]...), stream[length:]
	}
}

// converse sends pieces, and returns once the server has closed the connection.
func converse(t *testing.T, address net.Addr, pieces ...[]byte) {
	conn, err := net.Dial("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	// Writes fail once a server has refused a request, and the witness shows that.
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	for i, piece := range pieces {
		if i > 0 {
			time.Sleep(50 * time.Microsecond) // for the piece before to be read alone, most times
		}
		_, _ = conn.Write(piece)
	}
	_ = conn.(*net.TCPConn).CloseWrite()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the server did not close the connection")
	}
}

func TestAValueIsCheckedAsNetHTTPChecksIt(t *testing.T) {
	for place := range 17 {
		for b := range 256 {
			value := []byte(strings.Repeat("~ ", 9))
			value[place] = byte(b)
			if isFieldValue(string(value)) != httpguts.ValidHeaderFieldValue(string(value)) {
				t.Fatalf("they disagree on %q", value)
			}
		}
	}
}
