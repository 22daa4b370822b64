package e2e

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"duan/internal/testlab/launch"
)

const anyPort = "127.0.0.1:0"

// server is one installation of duan, which can be stopped and started again.
// Its ports change with each start.
type server struct {
	// client calls the API with the key that the server saved.
	client
	// shell runs commands that find this server. Its variables also reach serve.
	shell shell
	// data is the data folder; if empty, duan chooses.
	data  string
	flags []string
	// onePort leaves out --public-listen, and --listen, which the flags must give.
	onePort bool
	// isDemo runs "duan demo", which has one port, in place of serve.
	isDemo bool
	// basePath is the path of --base-url, if the flags give it one.
	basePath string

	// main and public visit the two listeners.
	main, public visitor
	// stdout and stderr hold what the latest run has printed.
	stdout, stderr *output

	// process is the latest run, or nil before the first.
	process *launch.Process
}

// startServer starts a server with a new data folder.
func startServer(t testing.TB, flags ...string) *server {
	t.Helper()
	s := newServer(t, flags...)
	s.start()
	return s
}

// startDemo starts a server that has a made-up month of links, clicks and orders.
func startDemo(t testing.TB) *server {
	t.Helper()
	s := newServer(t)
	s.isDemo, s.onePort = true, true
	s.start()
	return s
}

// newServer returns a server that is yet to be started.
func newServer(t testing.TB, flags ...string) *server {
	s := &server{client: client{t: t}, flags: flags, shell: newShell(t).with(engineSettings(t)...)}
	s.useData(filepath.Join(s.shell.home, "data"))
	t.Cleanup(func() {
		if s.process != nil {
			s.kill()
		}
		if t.Failed() && s.stderr != nil {
			log := s.stderr.String()
			t.Logf("the end of the server's log:\n%s", log[max(0, len(log)-3000):])
		}
	})
	return s
}

func (s *server) useData(dir string) {
	s.data, s.shell = dir, s.shell.with("DUAN_DATA="+dir)
}

func (s *server) arguments() []string {
	if s.isDemo {
		return []string{"demo", "--customers", "200", "--listen", anyPort, "--data", s.data}
	}
	if s.onePort {
		return append([]string{"serve"}, s.flags...)
	}
	return slices.Concat([]string{"serve", "--listen", anyPort, "--public-listen", anyPort}, s.flags)
}

var (
	mainLine   = regexp.MustCompile(`(?m)^Listening on (https?://\S+).*\n`)
	publicLine = regexp.MustCompile(`(?m)^Visitors' port on (https?://\S+).*\n`)
)

// start returns once the server is listening.
func (s *server) start() {
	s.t.Helper()
	cmd := s.shell.command(context.Background(), s.arguments()...)
	s.stdout, s.stderr = &output{}, &output{}
	cmd.Stdout, cmd.Stderr = s.stdout, s.stderr
	// A binary built with -race then dies at a race, and so fails the test.
	cmd.Env = append(cmd.Env, "GORACE=halt_on_error=1")
	process, err := launch.Start("the server", cmd)
	must(s.t, err)
	s.process = process

	transport := newTransport(s.t)
	s.main = visitor{endpoint: endpoint{transport, s.awaitAddress(mainLine)}, t: s.t, agent: browser}
	s.public = s.main
	if !s.onePort {
		s.public.address = s.awaitAddress(publicLine)
	}
	s.main.basePath, s.public.basePath = s.basePath, s.basePath
	s.client = client{endpoint: s.main.endpoint, t: s.t, prefix: s.basePath + "/api/v1", key: s.saved().Key}
}

func (s *server) awaitAddress(line *regexp.Regexp) (address string) {
	s.t.Helper()
	must(s.t, s.process.AwaitReady(context.Background(), func(context.Context) error {
		match := line.FindStringSubmatch(s.stdout.String())
		if match == nil {
			return errors.New("it has not said where it listens")
		}
		address = match[1]
		return nil
	}))
	return address
}

// refusedStart runs a server that must not start, and returns what it says.
func (s *server) refusedStart() string {
	s.t.Helper()
	status, printed := s.shell.try(s.arguments()...)
	if status != exitFailed && status != exitUsage || mainLine.MatchString(printed.stdout) {
		s.t.Fatalf("serve %q exited with %d\n%s%s", s.flags, status, printed.stdout, printed.stderr)
	}
	wantNoText(s.t, "the refusal", printed.stderr, "goroutine ")
	return printed.stderr
}

// savedClient is what serve leaves in the data folder for local commands.
type savedClient struct {
	Server string `json:"server"`
	Key    string `json:"key"`
}

func (s *server) savedPath() string {
	s.t.Helper()
	if s.data == "" {
		// The default folder depends on the system, but is under the home folder.
		must(s.t, filepath.WalkDir(s.shell.home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "client.json" {
				s.data = filepath.Dir(path)
			}
			return err
		}))
	}
	return filepath.Join(s.data, "client.json")
}

func (s *server) saved() savedClient {
	s.t.Helper()
	text, err := os.ReadFile(s.savedPath())
	must(s.t, err)
	return decode[savedClient](s.t, string(text))
}

// listeners returns a visitor for each port. Both must always answer alike.
func (s *server) listeners() []visitor { return []visitor{s.main, s.public} }

// stop asks the server to stop, and fails unless it does so cleanly.
func (s *server) stop() {
	s.t.Helper()
	// net/http gives a connection that has sent nothing yet five seconds.
	s.transport.CloseIdleConnections()
	if s.hasExited() {
		s.t.Fatal("the server had ended before it was asked to stop")
	}
	must(s.t, s.process.Stop(syscall.SIGTERM))
}

// kill is kill -9.
func (s *server) kill() { s.process.Kill() }

// restart stops the server cleanly, which also settles its clicks and empties
// its caches, and starts it again.
func (s *server) restart() {
	s.t.Helper()
	s.stop()
	s.start()
}

func (s *server) hasExited() bool { return s.process.Exited() }

// output collects what a running process prints.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
