package server

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"duan/internal/lib/clientip"
	"duan/internal/link"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/redis"
	"duan/internal/server/demo"
	"duan/internal/service/keys"
	"duan/internal/service/links"
	"duan/internal/service/sessions"
	"duan/internal/service/stats"
	"duan/internal/web/brand"
)

// Settings are the flags of `duan serve`, each declared here and nowhere else.
// The variables, the keys of the settings file and the reference follow from it.
type Settings struct {
	Listen         string        `group:"Serving" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Address for everything: redirects, API and dashboard. With --auto-https and no --public-listen, the default is :443."`
	PublicListen   string        `group:"Serving" placeholder:"HOST:PORT" help:"A second address, for visitors only: it has no API, dashboard or metrics."`
	BaseURL        string        `group:"Serving" name:"base-url" placeholder:"URL" help:"What short URLs start with. May have a path. By default it follows the listener."`
	DashboardURL   string        `group:"Serving" name:"dashboard-url" placeholder:"URL" help:"The scheme and host at which people reach the dashboard, for sign-in links. By default those of --base-url, or with --public-listen, of --listen."`
	HomeURL        string        `group:"Serving" name:"home-url" placeholder:"URL" help:"Where / leads. By default, the dashboard."`
	NotFoundURL    string        `group:"Serving" name:"not-found-url" placeholder:"URL" help:"Where unknown codes lead. By default they get a 404 page."`
	SiteFiles      string        `group:"Serving" placeholder:"FOLDER" help:"Small files to serve as they are: those at the folder's top, and under its .well-known. They are read at the start."`
	TLSCert        string        `group:"Serving" name:"tls-cert" placeholder:"FILE" help:"A certificate chain in PEM, to serve HTTPS on both ports. It is loaded again when it changes."`
	TLSKey         string        `group:"Serving" name:"tls-key" placeholder:"FILE" help:"The certificate's private key."`
	StopDelay      time.Duration `group:"Serving" default:"0s" help:"How long a stopping node fails /-/readyz while it goes on serving, so that a load balancer can take it out first."`
	MaxConnections int           `group:"Serving" default:"10000" help:"Connections that each port keeps open at once. Beyond that, a new one takes the place of the quietest."`
	IdleTimeout    time.Duration `group:"Serving" default:"2m" help:"How long an idle connection is kept. Behind a load balancer, make it longer than the balancer's own."`
	ProxyProtocol  bool          `group:"Serving" help:"Read the PROXY protocol, versions 1 and 2, from trusted proxies."`
	LogFormat      string        `group:"Serving" default:"text" enum:"text,json" help:"How the log is written: text or json."`
	LogLevel       string        `group:"Serving" default:"info" enum:"debug,info,warn,error" help:"The least level that is logged: debug, info, warn or error."`

	// Release and Commit name this build, for the metrics.
	Release, Commit string `kong:"-"`

	// Demo, if set, has the store filled with made-up data before anything is served.
	Demo *demo.Options `kong:"-"`

	Brand brand.Options `embed:"" group:"Visitors' pages"`

	HTTPSSettings `group:"Automatic HTTPS"`

	Data        string `group:"Storage" placeholder:"FOLDER" help:"Folder for the SQLite file, the click journal and the local client's settings. By default, duan in the user's data folder."`
	Store       string `group:"Storage" placeholder:"URL" help:"sqlite:PATH, or a postgres://, mysql:// or mongodb:// URL. By default, SQLite in --data."`
	Redis       string `group:"Storage" placeholder:"URL" help:"Redis or Valkey: a redis://, redis+sentinel:// or redis+cluster:// URL."`
	CacheSize   Size   `group:"Storage" default:"256MB" help:"Bound of the local cache."`
	FilterSize  Size   `group:"Storage" default:"256MB" help:"Bound of the Bloom filters, which SQLite has. They start small. 0: none."`
	JournalSize Size   `group:"Storage" default:"1GB" help:"Bound of the clicks that wait on disk for the store."`

	BackupSettings `group:"Storage"`

	Reuse        links.Reuse   `group:"Links" default:"always" enum:"always,recent,never" help:"When the same request gets the same link: always, recent or never."`
	ReuseWindow  time.Duration `group:"Links" default:"1h" help:"For --reuse recent: how long after its last use a link is reused."`
	Redirect     int           `group:"Links" default:"302" help:"Status of new links: 301, 302, 307 or 308."`
	MutableLinks bool          `group:"Links" help:"Allow changing a destination and deleting a link."`
	Schemes      []string      `group:"Links" default:"http,https,mailto,tel,sms" help:"Schemes allowed in destinations."`
	QRLogo       string        `group:"Links" name:"qr-logo" placeholder:"FILE" help:"A PNG, JPEG, GIF or WebP image that QR codes can have in their middle."`

	EraseExpiredAfter Length `group:"Links" placeholder:"LENGTH" help:"Erase links this long after their expiry or last edit, such as 90d, unless they are reported or banned. By default, never."`

	codes.Options `group:"Codes"`
	Counter       string `group:"Codes" default:"store" enum:"store,redis" help:"Where the counter leases its numbers: store or redis."`

	TrustedProxies []string `group:"Visitors" placeholder:"NETWORK" help:"Networks whose X-Forwarded-For and headers of places are believed, or none. By default, limits believe loopback and private networks, and statistics believe anyone."`
	CountryHeader  string   `group:"Visitors" placeholder:"NAME" help:"A header that holds the visitor's country, such as CF-IPCountry."`
	RegionHeader   string   `group:"Visitors" placeholder:"NAME" help:"A header that holds the visitor's province or state, such as CF-Region."`
	GeoIP          string   `group:"Visitors" name:"geoip" placeholder:"FILE" help:"A city or country database in MaxMind's format. By default a built-in table tells countries, and no regions."`
	Scanners       string   `group:"Visitors" default:"detect" enum:"detect,off" help:"With off, scanners that pose as browsers are counted as people."`
	IgnoreNetworks []string `group:"Visitors" placeholder:"NETWORK" help:"Networks whose visits are not counted as clicks, such as your own office's."`
	StatsZone      string   `group:"Visitors" placeholder:"ZONE" help:"Sets the store's time zone, such as Asia/Shanghai, at each start. By default the first admin's browser sets it."`

	AttributionWindow Length `group:"Visitors" default:"7d" placeholder:"LENGTH" help:"How long after a click an order is credited to its link. Up to 366d."`

	AdminKey        string               `group:"Access" placeholder:"KEY" help:"A key of 16 or more characters that acts as the user admin. By default one is made at first start."`
	Require2FA      sessions.Requirement `group:"Access" name:"require-2fa" default:"none" enum:"none,admins,all" help:"Who must set up two-factor sign-in, if they sign in by password: none, admins or all."`
	AllowAnonymous  bool                 `group:"Access" help:"Let anyone shorten an http or https URL, with no other field."`
	ratelimit.Rates `group:"Access"`

	EventSettings  `group:"Other programs"`
	ClientSettings `group:"Other programs"`

	SignOn sessions.OIDCOptions `embed:"" group:"Single sign-on"`
}

// Size is a number of bytes, written like 256MB or 1GiB.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size: write it like 256MB or 1GB", text)
	}
	*s = Size(n)
	return nil
}

// Check returns an error that names the first setting which cannot work.
func (s *Settings) Check() error {
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		return fmt.Errorf("--listen: %q is not HOST:PORT, such as 127.0.0.1:8080 or :8080", s.Listen)
	}
	if _, _, err := net.SplitHostPort(s.PublicListen); err != nil && s.PublicListen != "" {
		return fmt.Errorf("--public-listen: %q is not HOST:PORT, such as :8081", s.PublicListen)
	}
	if _, err := link.NewSite(s.BaseURL); err != nil && s.BaseURL != "" {
		return fmt.Errorf("--base-url: %w", err)
	}
	if _, err := link.NewSite(s.DashboardURL); err != nil && s.DashboardURL != "" {
		return fmt.Errorf("--dashboard-url: %w", err)
	}
	if _, err := s.homeURL(); err != nil {
		return fmt.Errorf("--home-url: %w", err)
	}
	if _, err := link.NewSchemes(s.Schemes); err != nil {
		return fmt.Errorf("--schemes: %w", err)
	}
	proxies, err := clientip.ParseProxies(s.TrustedProxies)
	if err != nil {
		return fmt.Errorf("--trusted-proxies: %w", err)
	}
	if _, err := clientip.ParseNetworks(s.IgnoreNetworks); err != nil {
		return fmt.Errorf("--ignore-networks: %w", err)
	}
	if !stats.IsZone(s.StatsZone) {
		return fmt.Errorf("--stats-zone: %q is not an IANA time zone, such as Asia/Shanghai", s.StatsZone)
	}
	if _, err := redis.ParseAddress(s.Redis); err != nil && s.Redis != "" {
		return fmt.Errorf("--redis: %w", err)
	}
	switch {
	case s.Counter == "redis" && (s.Redis == "" || s.Codes != codes.KindCounter):
		return errors.New("--counter redis needs --redis and --codes counter")
	case (s.CountryHeader != "" || s.RegionHeader != "" || s.ProxyProtocol) && proxies.TrustsNone():
		return errors.New("--country-header, --region-header and --proxy-protocol need a trusted proxy, and --trusted-proxies is none")
	case s.IdleTimeout < time.Second:
		return errors.New("--idle-timeout must be at least 1s")
	case !link.IsRedirect(s.Redirect):
		return errors.New("--redirect must be 301, 302, 307 or 308")
	case s.AdminKey != "" && len(s.AdminKey) < keys.MinLength:
		return fmt.Errorf("--admin-key must have at least %d characters", keys.MinLength)
	case s.JournalSize < 64<<10:
		return errors.New("--journal-size must be at least 64KiB")
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case s.MaxConnections < 1:
		return errors.New("--max-connections must be at least 1")
	case s.EraseExpiredAfter < 0:
		return errors.New("--erase-expired-after must not be negative")
	case s.AttributionWindow <= 0 || time.Duration(s.AttributionWindow) > maxAttributionWindow:
		return errors.New("--attribution-window must be longer than 0, and at most 366d")
	case s.ReuseWindow <= 0:
		return errors.New("--reuse-window must be above zero, such as 1h")
	}
	if err := s.checkBackups(s.Store); err != nil {
		return err
	}
	if err := s.checkHTTPS(); err != nil {
		return err
	}
	if err := s.checkEvents(); err != nil {
		return err
	}
	if err := s.checkClients(); err != nil {
		return err
	}
	if err := s.SignOn.Check(); err != nil {
		return err
	}
	return s.Options.Check()
}

// dashboardURL returns what comes before /-/, given the main port's own URL.
func (s *Settings) dashboardURL(site *link.Site, mainURL string) string {
	if chosen, err := link.NewSite(s.DashboardURL); err == nil {
		return strings.TrimSuffix(chosen.URL(""), chosen.Path()) + site.Path()
	} else if s.PublicListen != "" {
		return mainURL + site.Path()
	}
	return site.URL("")
}

func (s *Settings) homeURL() (string, error) {
	if s.HomeURL == "" {
		return "", nil
	}
	return link.CleanURL(s.HomeURL, link.Schemes{"http", "https"})
}
