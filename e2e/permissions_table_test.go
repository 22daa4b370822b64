package e2e

import (
	"net/http"
	"regexp"
	"strings"
)

// audience is the status of a refusal for each kind of caller, and 0 for those who
// are let in. Each route is tried on something of the member mei's own, and on
// something that she has made in the team sales.
type audience struct {
	// everyone, if set, is what a page gives whoever asks, signed in or not.
	everyone int
	// full, create and read are mei's keys. full is also her sign-in.
	full, create, read     int
	adminCreate, adminRead int
	// write is the refusal of mei's key with that scope, where it differs from her full key's.
	write int
	// anotherAdmin is an admin's full key or sign-in, on what is mei's own, and teamsAdmin
	// on what is the team's.
	anotherAdmin, teamsAdmin int
	// another is any other member, on what is mei's own.
	another int
	// editor, viewer and outsider are other members, on what is the team's.
	editor, viewer, outsider int
	// teamKey is mei's key for the team on what is the team's, and strayKey on what is her own.
	teamKey, strayKey int
}

var (
	anyUser = audience{}

	ownCreators = audience{read: 403, adminRead: 403}
	creators    = audience{read: 403, adminRead: 403, viewer: 403, outsider: 403}

	ownReaders      = audience{create: 403, adminCreate: 403}
	readers         = audience{create: 403, adminCreate: 403, outsider: 403}
	linkReaders     = audience{create: 403, adminCreate: 403, another: 404, outsider: 404, strayKey: 404}
	holdersReaders  = audience{create: 403, adminCreate: 403, another: 403, outsider: 403, strayKey: 403}
	campaignReaders = audience{create: 403, adminCreate: 403, another: 404, outsider: 403, strayKey: 404}

	linkEditors = audience{
		create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 404, viewer: 403, outsider: 404, strayKey: 404,
	}
	holdersEditors = audience{
		create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 403, viewer: 403, outsider: 403, strayKey: 403,
	}

	fullKeys        = audience{write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403}
	webhookMakers   = audience{write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403, outsider: 403}
	webhookManagers = audience{
		write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 404, viewer: 404, outsider: 404, strayKey: 404,
	}
	othersWebhook = audience{
		write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403,
		full: 404, another: 404, editor: 404, viewer: 404, outsider: 404, teamKey: 404, strayKey: 404,
	}

	// Not even an admin sees a user's own files.
	fileReaders = audience{another: 404, outsider: 404, anotherAdmin: 404}
	fileEditors = audience{another: 404, viewer: 403, outsider: 404, anotherAdmin: 404}

	theMember = audience{
		write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 403, editor: 403, viewer: 403, outsider: 403, teamKey: 403, strayKey: 403,
	}
	theKeysUser = audience{
		write: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 404, editor: 404, viewer: 404, outsider: 404, teamKey: 403, strayKey: 403,
	}
	anyAdminKey = audience{
		full: 403, create: 403, read: 403,
		another: 403, editor: 403, viewer: 403, outsider: 403, teamKey: 403, strayKey: 403,
	}
	admins = audience{
		full: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403,
		another: 403, editor: 403, viewer: 403, outsider: 403, teamKey: 403, strayKey: 403,
	}
	// An admin who is let in is told that the target is none.
	movers = audience{
		full: 403, create: 403, read: 403, adminCreate: 403, adminRead: 403, anotherAdmin: 422, teamsAdmin: 422,
		another: 403, editor: 403, viewer: 403, outsider: 403, teamKey: 403, strayKey: 403,
	}
)

// permission is one route, written as in the OpenAPI file or the dashboard's table, and
// who may call it. In the route and the body:
//
//	{code}    is a new link of the place
//	{name}    is a new word
//	{team}    is the place's team or nothing, and {teamID} its id or 0
//	{holder}  is the team, or else mei
//	{delivery} is one of the webhook {id}'s
//
// Any other placeholder is what subject makes.
type permission struct {
	route   string
	who     audience
	body    string
	subject func(p place, name string) (id string)
}

var apiPermissions = []permission{
	{"POST /links", creators, `{"longURL":"https://example.com/{name}","team":"{team}"}`, nil},
	{"POST /data/shorten", ownCreators, `{"longURL":"https://example.com/{name}"}`, nil},
	{"POST /links/batch", creators, `{"links":[{"longURL":"https://example.com/{name}","team":"{team}"}]}`, nil},
	{"GET /links?team={team}", readers, "", nil},
	{"GET /links?owner={holder}", holdersReaders, "", nil},
	{"GET /tags?team={team}", readers, "", nil},
	{"GET /channels?team={team}", readers, "", nil},
	{"GET /lookup?shortURL=https://s.example/{code}", linkReaders, "", nil},
	{"POST /links/sync", creators, `{"campaign":"synced","team":"{team}","links":[{"longURL":"https://example.com/{name}"}]}`, nil},
	{"POST /lookup/clicks", linkReaders, `{"shortURLs":["https://s.example/{code}"]}`, nil},
	{"GET /links/{code}", linkReaders, "", nil},
	{"PATCH /links/{code}", linkEditors, `{"disabled":true}`, nil},
	{"DELETE /links/{code}", linkEditors, "", nil},
	{"POST /links/edit", linkEditors, `{"code":"{code}","set":{"disabled":true}}`, nil},
	{"POST /links/edit", holdersEditors, `{"where":{"owner":"{holder}","tag":"{name}"},"set":{"disabled":true}}`, nil},
	{"POST /links/erase", admins, `{"code":"{code}"}`, nil},
	{"GET /links/{code}/stats", linkReaders, "", nil},
	{"GET /links/{code}/qr", linkReaders, "", nil},
	{"GET /stats?team={team}", readers, "", nil},
	{"GET /stats?owner={holder}", holdersReaders, "", nil},
	{"GET /stats/top?team={team}", readers, "", nil},
	{"GET /stats/zone", ownReaders, "", nil},
	{"PUT /stats/zone", admins, `{"zone":"UTC"}`, nil},
	{"GET /clicks?team={team}", readers, "", nil},
	{"GET /clicks?owner={holder}", holdersReaders, "", nil},
	{"GET /clicks?code={code}", linkReaders, "", nil},
	{"GET /campaigns?team={team}", readers, "", nil},
	{"GET /campaigns/{name}/groups?team={team}", campaignReaders, "", someCampaign},
	{"GET /qr?team={team}", readers, "", nil},
	{"GET /campaigns/{name}?team={team}", campaignReaders, "", someCampaign},
	{"POST /conversions", creators, `{"id":"{name}","externalID":"c","team":"{team}"}`, nil},
	{"POST /conversions/batch", creators, `{"conversions":[{"id":"{name}","externalID":"c","team":"{team}"}]}`, nil},
	{"GET /conversions?owner={holder}", holdersReaders, "", nil},
	{"DELETE /conversions/{id}?owner={holder}", holdersEditors, "", someOrder},
	{"POST /shares", withoutWrite(linkEditors), `{"code":"{code}"}`, nil},
	{"GET /shares?owner={holder}", withoutWrite(holdersEditors), "", nil},
	{"DELETE /shares/{id}", withoutWrite(linkEditors), "", someShare},
	{"GET /service", anyUser, "", nil},
	{"POST /import", admins, `{"links":[{"code":"{name}","longURL":"https://example.com/{name}"}]}`, nil},
	{"GET /export?team={team}", readers, "", nil},
	{"POST /users", admins, `{"name":"{name}"}`, nil},
	{"GET /users", admins, "", nil},
	{"PATCH /users/{id}", admins, `{"role":"member"}`, someUser},
	{"DELETE /users/{id}", admins, "", someUser},
	{"POST /users/{id}/sign-out", theMember, "", func(place, string) string { return "mei" }},
	{"POST /users/{id}/reset-2fa", admins, "", func(place, string) string { return "mei" }},
	{"POST /login-links", theMember, `{"user":"mei"}`, nil},
	{"POST /keys", theMember, `{"user":"mei"}`, nil},
	{"GET /keys?user=mei", theMember, "", nil},
	{"DELETE /keys/{id}", theKeysUser, "", someKey},
	{"POST /teams", admins, `{"name":"{name}"}`, nil},
	{"GET /teams", ownReaders, "", nil},
	{"DELETE /teams/{id}", admins, "", someTeam},
	{"PUT /teams/{id}/members/{name}", admins, `{"role":"editor"}`, someTeam},
	{"DELETE /teams/{id}/members/{name}", admins, "", someTeam},
	{"POST /domains", admins, `{"host":"{name}.example"}`, nil},
	{"GET /domains", admins, "", nil},
	{"PATCH /domains/{id}", admins, `{"homeURL":"https://example.com/"}`, someDomain},
	{"DELETE /domains/{id}", admins, "", someDomain},
	{"GET /checks", admins, "", nil},
	{"GET /certificates", admins, "", nil},
	{"POST /bans", admins, `{"host":"{name}.example"}`, nil},
	{"POST /bans/batch", admins, `{"bans":[{"host":"{name}.example"}]}`, nil},
	{"GET /bans", admins, "", nil},
	{"DELETE /bans/{id}", admins, "", someBan},
	{"GET /reports", admins, "", nil},
	{"POST /reports/{id}/ban", admins, `{"by":"code"}`, someReport},
	{"DELETE /reports/{id}", admins, "", someReport},
	{"POST /webhooks", admins, `{"url":"` + refusedReceiver + `","events":["report.created"]}`, nil},
	{"POST /webhooks", webhookMakers, `{"url":"` + refusedReceiver + `","events":["summary.weekly"],"team":"{team}"}`, nil},
	{"GET /webhooks", fullKeys, "", nil},
	{"GET /webhooks/{id}", webhookManagers, "", someWebhook},
	{"DELETE /webhooks/{id}", webhookManagers, "", someWebhook},
	{"POST /webhooks/{id}/resume", webhookManagers, "", someWebhook},
	{"POST /webhooks/{id}/test", webhookManagers, "", someWebhook},
	{"POST /webhooks/{id}/deliveries/{delivery}/resend", webhookManagers, "", someWebhook},
	{"POST /webhooks/{id}/secret", webhookManagers, "", someWebhook},
	{"GET /webhooks/{id}", othersWebhook, "", someAdminsWebhook},
	{"GET /audit", admins, "", nil},
	{"GET /backup", admins, "", nil},
	{"POST /move", movers, `{"to":"nowhere"}`, nil},
	{"GET /-/metrics", anyAdminKey, "", nil},
}

var pagePermissions = []permission{
	{"GET /{$}", audience{everyone: 302}, "", nil},
	{"POST /{$}", audience{everyone: 302}, "longURL=https://example.com/{name}", nil},
	{"GET /-/sign-in", audience{everyone: 200}, "", nil},
	{"POST /-/sign-in", audience{everyone: 401}, "name={name}&password=a-wrong-password", nil},
	{"GET /-/welcome?token={name}", audience{everyone: 401}, "", nil},
	{"POST /-/welcome", audience{everyone: 401}, "token={name}", nil},
	{"GET /-/oidc/start", audience{everyone: 303}, "", nil},
	{"GET /-/oidc/callback?state={name}&code={name}", audience{everyone: 401}, "", nil},
	{"POST /-/preferences", audience{everyone: 303}, "theme=dark", nil},
	{"GET /-/shared/{id}", audience{everyone: 200}, "", someSharedPage},
	{"POST /-/sign-out", audience{everyone: 303}, "", nil},
	{"POST /-/team", readers, "team={team}", nil},
	{"GET /-/two-factor", anyUser, "", nil},
	{"POST /-/two-factor", audience{full: 401, anotherAdmin: 401, teamsAdmin: 401, another: 401, editor: 401, viewer: 401, outsider: 401}, "code=1", nil},
	{"GET /-/account", anyUser, "", nil},
	{"POST /-/account", theKeysUser, "do=revoke&id={id}", someKey},
	{"GET /-/{$}", anyUser, "", nil},
	{"POST /-/{$}", creators, "longURL=https://example.com/{name}&form.team={teamID}", nil},
	{"GET /-/links", anyUser, "", nil},
	{"GET /-/links?owner={holder}", holdersReaders, "", nil},
	{"POST /-/links", linkEditors, "do=disable&link=/{code}", nil},
	{"GET /-/links/edit?code={code}&do=disable", linkEditors, "", nil},
	{"POST /-/links/edit?owner={holder}&tag={name}&do=disable", holdersEditors, "", nil},
	{"GET /-/link?code={code}", linkReaders, "", nil},
	{"POST /-/link?code={code}", linkEditors, "do=disable", nil},
	{"GET /-/link/clicks?code={code}", linkReaders, "", nil},
	{"GET /-/link/routing?code={code}", linkReaders, "", nil},
	{"POST /-/link/routing?code={code}", linkEditors, "card.title={name}", nil},
	{"GET /-/labels?filter=tag", anyUser, "", nil},
	{"GET /-/qr?code={code}", linkReaders, "", nil},
	{"GET /-/overview?owner={holder}", holdersReaders, "", nil},
	{"GET /-/campaigns?owner={holder}", holdersReaders, "", nil},
	{"GET /-/campaigns/{name}?owner={holder}", holdersReaders, "", someCampaign},
	{"POST /-/campaigns/{name}?owner={holder}", holdersEditors, "do=share", someCampaign},
	{"GET /-/campaigns/{name}/compare?owner={holder}", holdersReaders, "", someCampaign},
	{"GET /-/campaigns/{name}/print?owner={holder}", holdersReaders, "", someCampaign},
	{"GET /-/campaigns/{name}/codes?owner={holder}", holdersReaders, "", someCampaign},
	{"GET /-/campaigns/{name}/results?owner={holder}", holdersReaders, "", someCampaign},
	{"GET /-/files", anyUser, "", nil},
	{"POST /-/files?form.team={teamID}", creators, someUpload, nil},
	{"GET /-/files/{id}", fileReaders, "", someJob},
	{"POST /-/files/{id}", fileEditors, "do=run", someJob},
	{"GET /-/files/{id}/result", fileReaders, "", someJob},
	{"GET /-/export?owner={holder}", holdersReaders, "", nil},
	{"GET /-/webhooks", anyUser, "", nil},
	{"GET /-/webhooks?edit={id}", webhookManagers, "", someWebhook},
	{"POST /-/webhooks", webhookManagers, "do=remove&id={id}", someWebhook},
	{"GET /-/api", anyUser, "", nil},
	{"GET /-/admin", admins, "", nil},
	{"GET /-/admin/checks", admins, "", nil},
	{"GET /-/admin/users", admins, "", nil},
	{"POST /-/admin/users", admins, "do=add&name={name}&role=member", nil},
	{"GET /-/admin/teams", admins, "", nil},
	{"POST /-/admin/teams", admins, "do=add&name={name}", nil},
	{"GET /-/admin/keys", admins, "", nil},
	{"POST /-/admin/keys", admins, "do=remove&id={id}", someKey},
	{"GET /-/admin/domains", admins, "", nil},
	{"POST /-/admin/domains", admins, "do=add&host={name}.example", nil},
	{"GET /-/admin/certificates", admins, "", nil},
	{"GET /-/admin/bans", admins, "", nil},
	{"POST /-/admin/bans", admins, "do=remove&id={id}", someBan},
	{"GET /-/admin/reports", admins, "", nil},
	{"POST /-/admin/reports", admins, "do=remove&id={id}", someReport},
	{"GET /-/admin/webhooks", admins, "", nil},
	{"POST /-/admin/webhooks", admins, "do=remove&id={id}", someWebhook},
	{"POST /-/zone", admins, "zone=UTC", nil},
	{"GET /-/admin/zone", admins, "", nil},
	{"POST /-/admin/zone", admins, "zone=UTC", nil},
	{"GET /-/admin/audit", admins, "", nil},
}

// place is where mei has made a route's subject.
type place struct {
	*server
	mei client
	// team is empty for her own links, and teamID then 0.
	team, teamID string
}

func someUser(p place, name string) string {
	return post[newUser](p.client, "/users", newUser{Name: name}).Name
}

// someTeam has one member, who has the name.
func someTeam(p place, name string) string {
	id := p.addTeam("the-" + name)
	p.setMember(id, someUser(p, name), "viewer")
	return id
}

func someCampaign(p place, name string) string {
	p.mei.create(newLink{LongURL: "https://example.com/", Campaign: name, Team: p.team})
	return name
}

func (p place) shareCampaign(name string) sharedPage {
	body := `{"campaign":"` + someCampaign(p, name) + `","team":"` + p.team + `"}`
	return decode[sharedPage](p.t, p.mei.mustCall(http.MethodPost, "/shares", body).body)
}

func someOrder(p place, name string) string {
	p.mei.mustCall(http.MethodPost, "/conversions", `{"id":"`+name+`","externalID":"c","team":"`+p.team+`"}`)
	return name
}

func someShare(p place, name string) string { return p.shareCampaign(name).ID }

func someSharedPage(p place, name string) string {
	address := p.shareCampaign(name).URL
	return address[strings.LastIndexByte(address, '/')+1:]
}

func someKey(p place, _ string) string { return p.addKey("mei", "read").ID }

func someDomain(p place, name string) string {
	p.mustCall(http.MethodPost, "/domains", `{"host":"`+name+`.example"}`)
	return name + ".example"
}

func someBan(p place, name string) string {
	return post[ban](p.client, "/bans", ban{Host: name + ".example"}).ID
}

func someReport(p place, name string) string {
	report := p.main.form(p.create(aliased(name)).Code+"+", "reason", name)
	p.main.want(report.from(nthAddress(len(p.list("")))), http.StatusOK)
	return p.reports()[0].ID
}

// someWebhook replaces all others, since a member can have only five.
func someWebhook(p place, _ string) string {
	for _, earlier := range fetch[struct{ Webhooks []webhook }](p.client, "/webhooks").Webhooks {
		p.mustCall(http.MethodDelete, "/webhooks/"+earlier.ID, "")
	}
	return post[webhook](p.mei, "/webhooks", webhook{URL: refusedReceiver, Events: []string{"link.changed"}, Team: p.team}).ID
}

func someAdminsWebhook(p place, _ string) string {
	return post[webhook](p.client, "/webhooks", webhook{URL: refusedReceiver, Events: []string{"link.changed"}, Team: p.team}).ID
}

const someUpload = "--part\r\nContent-Disposition: form-data; name=bulk; filename=a.csv\r\n\r\n" +
	"url\nhttps://example.com/\n\r\n--part--\r\n"

var jobPath = regexp.MustCompile(`files/([\w-]+)`)

// someJob has been run. It replaces the place's other files, of which there can be only five.
func someJob(p place, _ string) string {
	mei := p.signInByKey("mei").in(p.teamID)
	for _, earlier := range jobPath.FindAllString(mei.get("files", http.StatusOK).body, -1) {
		mei.post(earlier, "do=remove", http.StatusSeeOther)
	}
	uploaded := mei.upload("bulk", "url\nhttps://example.com/\n", http.StatusSeeOther)
	job := jobPath.FindStringSubmatch(uploaded.header.Get("Location"))
	mei.awaitText(job[0], `value="run"`)
	mei.post(job[0], "do=run", http.StatusSeeOther)
	mei.awaitText(job[0], job[0]+"/result")
	return job[1]
}

// withoutWrite is an audience for what gives others access, which the scope write does not cover.
func withoutWrite(a audience) audience {
	a.write = 403
	return a
}
