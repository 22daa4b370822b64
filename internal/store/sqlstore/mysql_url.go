package sqlstore

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// mysqlURL is a mysql:// URL, taken apart.
type mysqlURL struct {
	hosts    []string
	user     *url.Userinfo
	database string
	// forDriver holds the parameters that go to the driver as they are.
	forDriver []string
	maxConns  string
	// These are the options of the mysql command, which the driver does not know.
	sslMode, sslCA, sslCert, sslKey string
}

var (
	// The driver takes a parameter that it does not know for a session variable, and
	// sets it after logging in. For a misspelt demand for TLS, that is too late.
	aboutTLS     = regexp.MustCompile(`(?i)^(use|require)?_?(ssl|tls)`)
	variableName = regexp.MustCompile(`^[\w@.]+$`)
)

func parseMySQLURL(address string) (*mysqlURL, error) {
	parsed, err := url.Parse(address)
	if err != nil || len(parsed.Path) < 2 {
		return nil, errors.New("the store's URL cannot be read; write it like mysql://USER:PASSWORD@HOST:3306/DATABASE")
	}
	u := &mysqlURL{
		hosts:    strings.Split(parsed.Host, ","),
		user:     parsed.User,
		database: strings.TrimPrefix(parsed.EscapedPath(), "/"),
	}
	own := map[string]*string{
		maxConnsOption: &u.maxConns,
		"ssl-mode":     &u.sslMode, "ssl-ca": &u.sslCA, "ssl-cert": &u.sslCert, "ssl-key": &u.sslKey,
	}
	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		name, value, hasValue := strings.Cut(parameter, "=")
		switch {
		case own[name] != nil:
			*own[name], err = url.PathUnescape(value)
			if err != nil {
				return nil, fmt.Errorf("%s in the store's URL cannot be read: %w", name, err)
			}
		case name != "tls" && aboutTLS.MatchString(name):
			return nil, fmt.Errorf("the store's URL has the unknown parameter %q; "+
				"for TLS, use ssl-mode, ssl-ca, ssl-cert and ssl-key", name)
		case name == "strict": // on which the driver panics
			return nil, errors.New(`the store's URL has the unknown parameter "strict"`)
		case hasValue && !variableName.MatchString(name):
			return nil, errors.New("the store's URL has a parameter that is neither the driver's nor a session variable")
		default:
			u.forDriver = append(u.forDriver, parameter)
		}
	}
	return u, nil
}

// servers returns a connector for each host. Unless unhurried, statements time out.
func (u *mysqlURL) servers(unhurried bool) ([]server, error) {
	var servers []server
	for _, host := range u.hosts {
		config, err := mysql.ParseDSN("tcp(" + host + ")/" + u.database + "?" + strings.Join(u.forDriver, "&"))
		if err != nil {
			return nil, fmt.Errorf("the store's URL cannot be read: %w", err)
		}
		config.User = u.user.Username()
		config.Passwd, _ = u.user.Password()
		config.Timeout = cmp.Or(config.Timeout, connectTimeout)
		config.ReadTimeout = cmp.Or(config.ReadTimeout, time.Minute)
		if unhurried {
			config.ReadTimeout = 0
		}
		// One round trip for a statement, in place of three.
		config.InterpolateParams = true
		config.ClientFoundRows = false
		config.ParseTime = true
		config.Logger = &mysql.NopLogger{}
		if err := u.setTLS(config); err != nil {
			return nil, fmt.Errorf("the store's URL cannot be used: %w", err)
		}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server{config.Addr, connector})
	}
	return servers, nil
}

func (u *mysqlURL) setTLS(config *mysql.Config) error {
	if u.sslMode+u.sslCA+u.sslCert+u.sslKey == "" {
		return nil
	}
	if config.TLSConfig != "" {
		return errors.New("tls does not go with ssl-mode, ssl-ca, ssl-cert or ssl-key; write ssl-mode in its place")
	}
	settings, err := u.readCertificates()
	if err != nil {
		return err
	}
	mode := strings.ToUpper(u.sslMode)
	if u.sslCA != "" && (mode == "" || mode == "REQUIRED") {
		mode = "VERIFY_CA"
	}
	switch mode {
	case "DISABLED":
		return nil
	case "PREFERRED":
		settings.InsecureSkipVerify = true
		config.AllowFallbackToPlaintext = true
	case "REQUIRED", "":
		settings.InsecureSkipVerify = true
	case "VERIFY_CA":
		// crypto/tls would also check the host's name.
		settings.InsecureSkipVerify = true
		settings.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyChain(state.PeerCertificates, settings.RootCAs)
		}
	case "VERIFY_IDENTITY":
	default:
		return errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	config.TLS = settings
	return nil
}

func (u *mysqlURL) readCertificates() (*tls.Config, error) {
	settings := new(tls.Config)
	if u.sslCA != "" {
		text, err := os.ReadFile(u.sslCA)
		if err != nil {
			return nil, fmt.Errorf("ssl-ca: %w", err)
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("ssl-ca: %s holds no PEM certificate", u.sslCA)
		}
	}
	if u.sslCert != "" || u.sslKey != "" {
		pair, err := tls.LoadX509KeyPair(u.sslCert, cmp.Or(u.sslKey, u.sslCert))
		if err != nil {
			return nil, fmt.Errorf("ssl-cert and ssl-key: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := chain[0].Verify(options)
	return err
}
