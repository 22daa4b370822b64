package dashboard

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"duan/internal/web/api"
)

// The parts of the OpenAPI file that the reference shows.
type (
	document struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]schema }
	}
	operation struct {
		OperationID, Summary string
		Tags                 []string
		Parameters           []struct {
			Name, In string
			Required bool
			Schema   schema
		}
		RequestBody content
		Responses   map[string]content
	}
	content struct {
		Content map[string]struct{ Schema schema }
	}
	schema struct {
		Ref            string `json:"$ref"`
		Type           json.RawMessage
		Description    string
		Enum, Examples []json.RawMessage
		Required       []string
		Items          *schema
		Properties     map[string]schema
	}
)

// route is one entry of the reference.
type route struct {
	ID, Tag, Method, Path, Summary string
	Takes, Gives                   []parameter
	// target and body make up its example.
	target, body string
}

type parameter struct {
	Name, Type, Description string
	Required                bool
}

func (d *document) resolve(s schema) schema {
	if s.Ref != "" {
		return d.Components.Schemas[path.Base(s.Ref)]
	}
	return s
}

func (d *document) describe(name string, s schema, required bool) parameter {
	p := parameter{Name: name, Description: s.Description, Required: required}
	if p.Type, _, _ = strings.Cut(strings.Trim(string(d.resolve(s).Type), "[\" \n"), `"`); s.Items != nil {
		p.Type = d.describe("", *s.Items, false).Type + "[]"
	}
	if len(s.Enum) > 0 {
		values, _ := json.Marshal(s.Enum)
		p.Type = strings.NewReplacer(`"`, "", "[", "", "]", "", ",", " | ").Replace(string(values))
	}
	return p
}

func (d *document) fields(c content) (fields []parameter) {
	s := d.resolve(c.Content["application/json"].Schema)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		fields = append(fields, d.describe(name, s.Properties[name], slices.Contains(s.Required, name)))
	}
	return fields
}

// example returns JSON with the fields that have an example or are required.
func (d *document) example(s schema) string {
	switch s = d.resolve(s); {
	case len(s.Examples)+len(s.Enum) > 0:
		return string(slices.Concat(s.Examples, s.Enum)[0])
	case s.Items != nil:
		return "[" + d.example(*s.Items) + "]"
	case s.Properties == nil:
		return `"example"`
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if field := s.Properties[name]; len(field.Examples) > 0 || slices.Contains(s.Required, name) {
			members = append(members, `"`+name+`": `+d.example(field))
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (d *document) route(path, method string, op operation) route {
	r := route{
		ID: op.OperationID, Tag: op.Tags[0], Method: strings.ToUpper(method), Path: path, Summary: op.Summary,
		Gives: d.fields(op.Responses["200"]), target: strings.NewReplacer("{code}", "$CODE", "{id}", "$ID").Replace(path),
	}
	if _, creates := op.Responses["201"]; creates {
		r.Gives = d.fields(op.Responses["201"])
	}
	for _, p := range op.Parameters {
		if r.Takes = append(r.Takes, d.describe(p.Name, p.Schema, p.Required)); p.Required && p.In == "query" {
			r.target += "?" + p.Name + "=$" + strings.ToUpper(p.Name)
		}
	}
	if r.Takes = append(r.Takes, d.fields(op.RequestBody)...); op.RequestBody.Content != nil {
		r.body = d.example(op.RequestBody.Content["application/json"].Schema)
	}
	return r
}

var routes = sync.OnceValues(func() (all []route, err error) {
	var d document
	data, err := api.Document()
	if err == nil {
		err = json.Unmarshal(data, &d)
	}
	for path, operations := range d.Paths {
		for method, op := range operations {
			all = append(all, d.route(path, method, op))
		}
	}
	// What most people come for is first.
	interest := func(r route) int { return slices.Index([]string{"Transfer", "Statistics", "Links"}, r.Tag) }
	slices.SortFunc(all, func(a, b route) int {
		return cmp.Or(interest(b)-interest(a), cmp.Compare(a.Tag, b.Tag),
			cmp.Compare(strings.TrimPrefix(a.Path, "/links"), strings.TrimPrefix(b.Path, "/links")), cmp.Compare(b.Method, a.Method))
	})
	return all, err
})

// Curl returns a command that calls the route.
func (r route) Curl(base string) string {
	command := "curl"
	if r.Method != "GET" {
		command += " -X " + r.Method
	}
	command += ` "` + base + r.target + `" \` + "\n" + `  -H "Authorization: Bearer $DUAN_KEY"`
	if r.body != "" {
		command += ` \` + "\n  -d '" + r.body + "'"
	}
	return command
}

type referenceData struct {
	Base   string
	Routes []route
}

func (d *Dashboard) referencePage(rq *request) error {
	all, err := routes()
	if err != nil {
		return err
	}
	return show(rq, "reference", "api", referenceData{Base: d.Accounts.DashboardURL + api.Prefix, Routes: all})
}
