package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// toolPermissions has a call of each MCP tool, on mei's campaign, with the scopes that it takes and what it must show.
var toolPermissions = []struct{ tool, arguments, scopes, shown string }{
	{"find_links", `{"q":"secret"}`, "read write full", example("secret")},
	{"list_campaigns", `{}`, "read write full", `"name":"spring"`},
	{"read_campaign", `{"name":"spring"}`, "read write full", `"clickedLinks":1`},
	{"read_statistics", `{"campaign":"spring","from":"7d"}`, "read write full", `"clicks":1`},
	{"shorten", `{"longURL":"https://example.com/new","alias":"by-mcp"}`, "create write full", "/by-mcp"},
}

func TestTheMCPClientSeesAndDoesWhatItsKeyMay(t *testing.T) {
	t.Parallel()
	project := newNodeProject(t, "@modelcontextprotocol/sdk", "zod")
	s := startServer(t)
	hers := s.addUser("mei", "member").createJSON(`{"longURL":"https://example.com/secret","campaign":"spring"}`)
	must(t, s.main.follows(hers))
	s.awaitTotal(hers.Code, total{Clicks: 1})
	var tools, calls []string
	for _, p := range toolPermissions {
		tools, calls = append(tools, p.tool), append(calls, `{"name":"`+p.tool+`","arguments":`+p.arguments+`}`)
	}
	answersFor := func(user, scope string) []string {
		args := append([]string{s.main.address + "/api/mcp", s.addKey(user, scope).Key}, calls...)
		lines := strings.Split(project.runScript("mcp.mjs", args...), "\n")
		if lines[0] != strings.Join(tools, " ") {
			t.Fatalf("the tools are %s, and the table has %s", lines[0], tools)
		}
		return lines[1:]
	}
	for _, scope := range []string{"create", "read", "write", "full"} {
		answers := answersFor("mei", scope)
		for i, p := range toolPermissions {
			if slices.Contains(strings.Fields(p.scopes), scope) {
				wantText(t, p.tool+" with "+scope, answers[i], "answered ", p.shown)
			} else {
				wantText(t, p.tool+" with "+scope, answers[i], "refused ", "scope")
			}
		}
	}
	s.wantRedirect("by-mcp", example("new"))
	s.addUser("another", "member")
	for i, answer := range answersFor("another", "full")[:len(toolPermissions)-1] {
		wantNoText(t, "another member's answer", answer, toolPermissions[i].shown)
	}
	s.main.want(s.main.request(http.MethodPost, "api/mcp"), http.StatusUnauthorized)
}
