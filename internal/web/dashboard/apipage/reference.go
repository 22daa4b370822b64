package apipage

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/accounts"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

type referenceData struct {
	Base   string
	Routes []describedRoute
}

// route is one entry of the API page.
type describedRoute struct {
	ID, Tag, Method, Path, Summary string
	// Needs says which key may call it.
	Needs        string
	Takes, Gives []parameter
	// target and body make up its example.
	target, body string
}

// pathVariables turns a route's path into one for a shell.
var pathVariables = strings.NewReplacer("{code}", "$CODE", "{id}", "$ID", "{name}", "$NAME", "{team}", "$TEAM", "{user}", "$MEMBER")

// leadingTags are the groups that most people come for, from the third to the first.
var leadingTags = []string{"Transfer", "Statistics", "Links"}

func referencePage(rq *request) error {
	data := referenceData{Base: rq.App.Accounts.DashboardURL() + rq.App.APIPrefix}
	schemas := schemas{rq.App.API.Components.Schemas}
	for _, item := range rq.App.API.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			r, err := describeRoute(op, schemas, rq.Language)
			if err != nil {
				return err
			}
			data.Routes = append(data.Routes, r)
		}
	}
	slices.SortFunc(data.Routes, compareRoutes)
	return show(rq, "reference", "api", data)
}

func describeRoute(op *huma.Operation, schemas schemas, language i18n.Language) (describedRoute, error) {
	r := describedRoute{
		ID: op.OperationID, Tag: op.Tags[0], Method: op.Method, Path: op.Path, Summary: op.Summary,
		Needs:  describeNeed(op, language),
		target: pathVariables.Replace(op.Path),
	}
	if answer := cmp.Or(op.Responses["201"], op.Responses["200"]); answer != nil {
		r.Gives = schemas.fields(jsonSchema(answer.Content))
	}
	var query []string
	for _, p := range op.Parameters {
		r.Takes = append(r.Takes, schemas.describe(p.Name, p.Schema, p.Required))
		if p.Required && p.In == "query" {
			query = append(query, p.Name+"=$"+strings.ToUpper(p.Name))
		}
	}
	if len(query) > 0 {
		r.target += "?" + strings.Join(query, "&")
	}
	if op.RequestBody == nil {
		return r, nil
	}
	body := jsonSchema(op.RequestBody.Content)
	r.Takes = append(r.Takes, schemas.fields(body)...)
	var err error
	r.body, err = schemas.example(body)
	return r, err
}

func describeNeed(op *huma.Operation, language i18n.Language) string {
	need, _ := op.Extensions[httpx.NeedExtension].(httpx.Need)
	switch {
	case need.Role == accounts.Admin:
		return language.Say(i18n.Message("Needs an admin's key with the scope full."))
	case need.Scope == accounts.Full:
		return language.Say(i18n.Message("Needs a key with the scope full."))
	case need.Scope == accounts.Write:
		return language.Say(i18n.Message("Needs a key with the scope write or full."))
	case need.Scope == "":
		return language.Say(i18n.Message("Needs a key of any scope."))
	}
	return fmt.Sprintf(language.Say(i18n.Message("Needs a key with the scope %s, write or full.")), need.Scope)
}

func compareRoutes(a, b describedRoute) int {
	return cmp.Or(
		cmp.Compare(slices.Index(leadingTags, b.Tag), slices.Index(leadingTags, a.Tag)),
		cmp.Compare(a.Tag, b.Tag),
		cmp.Compare(strings.TrimPrefix(a.Path, "/links"), strings.TrimPrefix(b.Path, "/links")),
		cmp.Compare(b.Method, a.Method),
	)
}

// Curl returns a command that calls the route.
func (r describedRoute) Curl(base string) string {
	command := "curl"
	if r.Method != http.MethodGet {
		command += " -X " + r.Method
	}
	command += ` "` + base + r.target + `" \` + "\n" + `  -H "Authorization: Bearer $DUAN_KEY"`
	if r.body != "" {
		command += ` \` + "\n  -d '" + r.body + "'"
	}
	return command
}
