package dashboard

import (
	"cmp"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

const (
	sessionCookie = "duan_session"
	themeCookie   = "duan_theme"
	zoneCookie    = "duan_chosen_zone"
)

// request is one request, and who it is from. Its exported fields and methods
// are what every template can use.
type request struct {
	*http.Request
	w http.ResponseWriter
	d *Dashboard

	// Session is zero on the pages that anyone can see.
	Session  accounts.Session
	Language i18n.Language
	// Theme is light, dark, or empty to follow the system.
	Theme string
	Zone  *time.Location
	// Problem is why a form was refused.
	Problem *fault.Error
	// placed is set once the problem has been shown beside its field.
	placed bool
	// ShowsDraft is set if the request posted a form only to have it shown.
	ShowsDraft bool

	outcome outcome
	// answered is set once a page has been written.
	answered bool
	// switchedTeam is set once a form has chosen the team of the next page.
	switchedTeam bool
}

func (d *Dashboard) newRequest(w http.ResponseWriter, r *http.Request) *request {
	rq := &request{Request: r, w: w, d: d, Zone: d.Zone.Location()}
	rq.Language = i18n.Choose(rq.cookie(i18n.Cookie), r.Header.Get("Accept-Language"))
	rq.useTheme(rq.cookie(themeCookie))
	rq.useZone(rq.cookie(zoneCookie))
	return rq
}

func (rq *request) readForm() error {
	rq.Body = http.MaxBytesReader(rq.w, rq.Body, maxForm)
	if err := rq.ParseForm(); err != nil {
		return errFormTooLarge.New(maxForm >> 10)
	}
	rq.usePreferences()
	rq.useFormZone()
	return nil
}

func (rq *request) posted() bool { return rq.Method == http.MethodPost }

func (rq *request) actor() accounts.Actor { return rq.Session.Actor }

func (rq *request) address() netip.Addr { return rq.d.Proxies.Client(httpx.Origin(rq.Request)) }

func (rq *request) cookie(name string) string {
	if c, err := rq.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// setCookie removes the cookie if value is empty. Only the language is sent along
// with visits to short links.
func (rq *request) setCookie(name, value string, lifetime time.Duration) {
	site := rq.d.Site
	c := &http.Cookie{Name: name, Value: value, Path: rq.Path(""), MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if !slices.Contains([]string{sessionCookie, noticeCookie, teamCookie, signOnCookie}, name) {
		c.Path = site.Path() + "/"
	}
	if value == "" {
		c.MaxAge = -1
	}
	host, _, _ := strings.Cut(strings.ToLower(rq.Host), ":")
	_, ours := site.Lookup(host)
	c.Secure = rq.TLS != nil || rq.Header.Get("X-Forwarded-Proto") == "https" || ours && site.Secure()
	http.SetCookie(rq.w, c)
}

// Path returns the address of a page of the dashboard.
func (rq *request) Path(page string) string { return rq.d.Site.Path() + "/-/" + page }

func withQuery(path string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// With returns this page's address with one parameter changed, from its first page.
func (rq *request) With(name, value string) string {
	query := rq.URL.Query()
	query.Del("cursor")
	query.Set(name, value)
	return withQuery(rq.d.Site.Path()+rq.URL.EscapedPath(), query)
}

// Here returns this page's address below the base path, for forms to come back to.
func (rq *request) Here() string { return rq.URL.RequestURI() }

// Self returns this page's address, for a form that must not keep its fragment.
func (rq *request) Self() string { return rq.d.Site.Path() + rq.Here() }

func refQuery(ref link.Ref) url.Values { return url.Values{"code": {ref.Code}, "domain": {ref.Domain}} }

// LinkPath returns the address of a page about one link.
func (rq *request) LinkPath(page string, v link.View) string {
	return withQuery(rq.Path(page), refQuery(v.Ref()))
}

func (rq *request) ref() link.Ref {
	return link.Ref{Domain: rq.URL.Query().Get("domain"), Code: rq.URL.Query().Get("code")}
}

func (rq *request) goTo(page string, query url.Values) error {
	return rq.redirect(withQuery(rq.Path(page), query))
}

// redirect sends the browser on, once the handler has returned.
func (rq *request) redirect(path string) error {
	rq.outcome.Location = path
	return nil
}

// goBack goes to the page that the form names as next, if that is one of ours.
func (rq *request) goBack() error {
	next, err := url.Parse(rq.Form.Get("next"))
	if err != nil || next.Path != "/" && !strings.HasPrefix(next.Path, "/-/") || strings.ContainsAny(next.Path, `\.`) {
		return rq.goTo("", nil)
	}
	return rq.redirect(rq.d.Site.Path() + (&url.URL{Path: next.Path, RawQuery: next.Query().Encode()}).RequestURI())
}

// fail has the page show why a form was refused.
func (rq *request) fail(err error) {
	rq.Problem = fault.Explain(err)
	if fault.IsServerSide(err) && rq.Context().Err() == nil {
		rq.d.Log.Error("a page failed", "page", rq.Pattern, "error", err)
	}
}

func (rq *request) status() int {
	if rq.Problem == nil {
		return http.StatusOK
	}
	return httpx.Status(rq.Problem.Reason())
}

func (rq *request) text(name string) string { return strings.TrimSpace(rq.Form.Get(name)) }

func (rq *request) checked(name string) bool { return rq.Form.Get(name) != "" }

func (rq *request) list(name string) []string { return splitList(rq.text(name)) }

func (rq *request) number(name string) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(rq.text(name), "0"), 10, 64)
	if err != nil {
		return 0, errNotAWholeNumber.New().In(name)
	}
	return n, nil
}

func (rq *request) now() time.Time { return rq.d.Now().In(rq.Zone) }

// attach makes the answer a download.
func (rq *request) attach(name string) {
	rq.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": strings.ReplaceAll(name, "/", "-")}))
}
