package page

import (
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
	"duan/internal/service/sessions"
	"duan/internal/web/form"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

// IDText returns an owner's id as forms and cookies hold it.
func IDText(id link.Owner) string { return strconv.FormatInt(int64(id), 10) }

func (rq *View) Cursor() string { return rq.URL.Query().Get("cursor") }

// Exactly is When, to the second.
func (rq *View) Exactly(t time.Time) string { return t.In(rq.Zone).Format(time.DateTime) }

func (rq *View) Choice(name string, label i18n.Message, values ...string) form.Field {
	f := rq.FieldFor(name, "select", label)
	for _, value := range values {
		f = f.Offer(value, Word(rq.Language, value))
	}
	return f
}

// The names of cookies.
const (
	SessionCookie = "duan_session"
	themeCookie   = "duan_theme"
	ZoneCookie    = "duan_chosen_zone"
)

// View is one request for a page, and who it is from. Its exported fields and methods are what every
// template can use.
type View struct {
	*form.State
	Writer http.ResponseWriter
	App    *Services

	// Session is zero on the pages that anyone can see.
	Session sessions.Session
	// Theme is light, dark, or empty to follow the system.
	Theme string
	// ShowsDraft is set if the request posted a form only to have it shown.
	ShowsDraft bool

	outcome Outcome
	// question is set once an act has called Confirm.
	question *Question
	// answered is set once a page has been written.
	answered bool
	// switchedTeam is set once a form has chosen the team of the next page.
	switchedTeam bool
}

func (d *Server) newRequest(w http.ResponseWriter, r *http.Request) *View {
	rq := &View{State: &form.State{Request: r, Zone: d.Zone.Location()}, Writer: w, App: &d.Services}
	rq.Language = i18n.Choose(rq.ReadCookie(i18n.Cookie), r.Header.Get("Accept-Language"))
	rq.useTheme(rq.ReadCookie(themeCookie))
	rq.useZone(rq.ReadCookie(ZoneCookie))
	return rq
}

func (rq *View) readForm() error {
	rq.Body = http.MaxBytesReader(rq.Writer, rq.Body, form.MaxSize)
	if err := rq.ParseForm(); err != nil {
		return errFormTooLarge.New(form.MaxSize >> 10)
	}
	rq.usePreferences()
	rq.useFormZone()
	return nil
}

func (rq *View) Actor() accounts.Actor { return rq.Session.Actor }

func (rq *View) Address() netip.Addr { return rq.App.Proxies.Client(httpx.Origin(rq.Request)) }

func (rq *View) ReadCookie(name string) string {
	if c, err := rq.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// SetCookie removes the cookie if value is empty. Only the language is sent along
// with visits to short links.
func (rq *View) SetCookie(name, value string, lifetime time.Duration) {
	site := rq.App.Site
	c := &http.Cookie{Name: name, Value: value, Path: rq.Path(""), MaxAge: int(lifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if !slices.Contains([]string{SessionCookie, noticeCookie, teamCookie, SignOnCookie}, name) {
		c.Path = site.Path() + "/"
	}
	if value == "" {
		c.MaxAge = -1
	}
	host, _, _ := strings.Cut(strings.ToLower(rq.Host), ":")
	_, ours := site.Lookup(host)
	c.Secure = rq.TLS != nil || rq.Header.Get("X-Forwarded-Proto") == "https" || ours && site.Secure()
	http.SetCookie(rq.Writer, c)
}

// Path returns the address of a page of the dashboard.
func (rq *View) Path(page string) string { return rq.App.Site.Path() + "/-/" + page }

// WithQuery adds to a path the parameters that are not empty.
func WithQuery(path string, query url.Values) string {
	for name := range query {
		query[name] = slices.DeleteFunc(query[name], func(value string) bool { return value == "" })
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// With returns this page's address, from its first page, with some parameters changed. It takes
// a name and a value for each, and removes one whose value is empty.
func (rq *View) With(namesAndValues ...string) string {
	query := rq.URL.Query()
	query.Del("cursor")
	for pair := range slices.Chunk(namesAndValues, 2) {
		query.Set(pair[0], pair[1])
	}
	return WithQuery(rq.App.Site.Path()+rq.URL.EscapedPath(), query)
}

// Here returns this page's address below the base path, for forms to come back to.
func (rq *View) Here() string { return rq.URL.RequestURI() }

// Self returns this page's address, for a form that must not keep its fragment.
func (rq *View) Self() string { return rq.App.Site.Path() + rq.Here() }

// RefQuery returns the parameters that name a link.
func RefQuery(ref link.Ref) url.Values { return url.Values{"code": {ref.Code}, "domain": {ref.Domain}} }

// LinkPath returns the address of a page about one link.
func (rq *View) LinkPath(page string, v link.View) string {
	return WithQuery(rq.Path(page), RefQuery(v.Ref()))
}

func (rq *View) Ref() link.Ref {
	return link.Ref{Domain: rq.URL.Query().Get("domain"), Code: rq.URL.Query().Get("code")}
}

func (rq *View) GoTo(page string, query url.Values) error {
	return rq.Redirect(WithQuery(rq.Path(page), query))
}

// Redirect sends the browser on, once the handler has returned.
func (rq *View) Redirect(path string) error {
	rq.outcome.Location = path
	return nil
}

// GoBack goes to the page that the form names as next, if that is one of ours.
func (rq *View) GoBack() error {
	next, err := url.Parse(rq.Form.Get("next"))
	isOurs := err == nil && (next.Path == "/" || strings.HasPrefix(next.Path, "/-/"))
	if !isOurs || strings.Contains(next.Path, `\`) || slices.Contains(strings.Split(next.Path, "/"), "..") {
		return rq.GoTo("", nil)
	}
	return rq.Redirect(rq.App.Site.Path() + (&url.URL{Path: next.Path, RawPath: next.RawPath, RawQuery: next.Query().Encode()}).RequestURI())
}

// Fail has the page show why a form was refused.
func (rq *View) Fail(err error) {
	rq.Problem = fault.Explain(err)
	if fault.IsServerSide(err) && rq.Context().Err() == nil {
		rq.App.Log.Error("a page failed", "page", rq.Pattern, "error", err)
	}
}

func (rq *View) status() int {
	if rq.Problem == nil {
		return http.StatusOK
	}
	return httpx.Status(rq.Problem.Reason())
}

func (rq *View) Now() time.Time { return rq.App.Now().In(rq.Zone) }

// Attach makes the answer a download.
func (rq *View) Attach(name string) {
	rq.Writer.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": strings.ReplaceAll(name, "/", "-")}))
}

// SignOnPath returns the address that starts a sign-on, or "" if there is none. It is on the
// callback's host, which must get the cookie. It is a link and no form, since a page may send
// forms only to this service, redirects included.
func (rq *View) SignOnPath() string {
	if rq.App.SignOn == nil {
		return ""
	}
	query := url.Values{"next": {rq.Form.Get("next")}, KeptDraftField: {rq.Form.Get(KeptDraftField)}}
	if rq.Session.ID != 0 {
		// No other site can know this, and so none can have an account connected.
		query = url.Values{"connect": {rq.Session.Proof()}}
	}
	return WithQuery(rq.App.Accounts.DashboardURL()+"/-/oidc/start", query)
}

// HasPasswords reports whether the service lets users sign in with passwords.
func (rq *View) HasPasswords() bool { return rq.App.Sessions.HasPasswords() }

// AsksForZone reports whether the page's script should give the store the browser's time zone.
func (rq *View) AsksForZone() bool {
	return !rq.App.Zone.IsChosen() && rq.Session.MayAdminister() == nil
}

// SignOnCookie holds an attempt while its browser is at the provider.
const SignOnCookie = "duan_sign_on"
