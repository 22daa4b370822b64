package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html"
	"html/template"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/web/i18n"
)

//go:embed assets pages
var embedded embed.FS

// assetVersion is in the assets' addresses, so that browsers can keep them for good.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(embedded, "assets/*")
	for _, name := range names {
		data, _ := embedded.ReadFile(name)
		hash.Write(data)
	}
	return fmt.Sprintf("%.5x", hash.Sum(nil))
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("version") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, embedded, "assets/"+r.PathValue("name"))
}

// templates holds the pages in each language, parsed when it is first asked for.
var templates = func() map[i18n.Language]func() *template.Template {
	all := make(map[i18n.Language]func() *template.Template)
	for _, language := range i18n.Languages {
		all[language] = sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(functions(language)).ParseFS(embedded, "pages/*.html"))
		})
	}
	return all
}()

func functions(language i18n.Language) template.FuncMap {
	return template.FuncMap{
		// t translates a message, and fills in its verbs as fmt does.
		"t": func(m i18n.Message, values ...any) string {
			if len(values) == 0 {
				return language.Say(m)
			}
			return fmt.Sprintf(language.Say(m), values...)
		},
		"word":    func(value any) string { return word(language, fmt.Sprint(value)) },
		"number":  func(value any) string { n, _ := strconv.ParseInt(fmt.Sprint(value), 10, 64); return humanize.Comma(n) },
		"display": link.Display,
		"bare": func(url string) string {
			return strings.TrimPrefix(strings.TrimPrefix(link.Display(url), "https://"), "http://")
		},
		"qr":        plainQR,
		"languages": func() []i18n.Language { return i18n.Languages },
	}
}

// page is what a template is given.
type page[T any] struct {
	*request
	Data T
}

// frame is a rendered page on its way into the layout.
type frame struct {
	// Section is the entry of the navigation that it belongs to.
	Section string
	Title   string
	Content template.HTML
	// HasDraft is set if a form of the page has the draftMark.
	HasDraft bool
}

// show answers with a page, whose templates are NAME and NAME-title.
func show[T any](rq *request, name, section string, data T) error {
	set, p := templates[rq.Language](), page[T]{rq, data}
	var title, content, whole bytes.Buffer
	if err := set.ExecuteTemplate(&content, name, p); err != nil {
		return fault.Permanent(err)
	}
	if err := set.ExecuteTemplate(&title, name+"-title", p); err != nil {
		return fault.Permanent(err)
	}
	// The content comes first, so that the layout knows whether a problem has
	// been shown beside its field.
	f := frame{
		Section:  section,
		Title:    html.UnescapeString(title.String()),
		Content:  template.HTML(rq.addHiddenFields(content.String())),
		HasDraft: strings.Contains(content.String(), draftMark),
	}
	if err := set.ExecuteTemplate(&whole, "layout", page[frame]{rq, f}); err != nil {
		return fault.Permanent(err)
	}
	rq.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	rq.w.WriteHeader(rq.status())
	rq.answered = true
	_, _ = rq.w.Write(whole.Bytes())
	return nil
}

// Asset returns the address of a file in assets.
func (rq *request) Asset(name string) string { return rq.Path("assets/" + assetVersion() + "/" + name) }

// When returns a time as the viewer's clock shows it.
func (rq *request) When(t time.Time) string {
	if t.IsZero() {
		return "–"
	}
	return t.In(rq.Zone).Format("2006-01-02 15:04")
}

// IsAdmin reports whether the viewer is an admin.
func (rq *request) IsAdmin() bool { return rq.Session.MayAdminister() == nil }
