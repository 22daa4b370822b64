package api

import (
	"github.com/danielgtaylor/huma/v2"

	"duan/internal/service/accounts"
	"duan/internal/web/httpx"
)

var (
	anyKey    = httpx.Need{}
	createKey = httpx.Need{Scope: accounts.Create}
	readKey   = httpx.Need{Scope: accounts.Read}
	writeKey  = httpx.Need{Scope: accounts.Write}
	fullKey   = httpx.Need{Scope: accounts.Full}
	adminKey  = httpx.Need{Scope: accounts.Full, Role: accounts.Admin}
)

// needs says which key each operation needs, for the OpenAPI file and the
// dashboard's API page. The services do the enforcing, and
// TestEachRouteNeedsTheKeyThatTheAPIPageNames holds this table to what they do.
var needs = map[string]httpx.Need{
	"describeService": anyKey,

	"createLink":  createKey,
	"createLinks": createKey,
	"syncLinks":   createKey,
	"shorten":     createKey,

	"listLinks":      readKey,
	"listTags":       readKey,
	"listChannels":   readKey,
	"getLink":        readKey,
	"lookUpLink":     readKey,
	"lookUpClicks":   readKey,
	"linkQR":         readKey,
	"listCampaigns":  readKey,
	"campaignGroups": readKey,
	"linksQR":        readKey,
	"getCampaign":    readKey,
	"linkStats":      readKey,
	"stats":          readKey,
	"getZone":        readKey,
	"topLinks":       readKey,
	"listClicks":     readKey,
	"exportLinks":    readKey,
	"listTeams":      readKey,

	"editLink":     writeKey,
	"editLinks":    writeKey,
	"deleteLink":   writeKey,
	"addShare":     fullKey,
	"listShares":   fullKey,
	"removeShare":  fullKey,
	"addKey":       fullKey,
	"addLoginLink": fullKey,
	"listKeys":     fullKey,
	"removeKey":    fullKey,
	"signOutUser":  fullKey,

	"addConversion":    createKey,
	"addConversions":   createKey,
	"listConversions":  readKey,
	"removeConversion": writeKey,

	"addWebhook":           fullKey,
	"listWebhooks":         fullKey,
	"getWebhook":           fullKey,
	"removeWebhook":        fullKey,
	"resumeWebhook":        fullKey,
	"testWebhook":          fullKey,
	"replaceWebhookSecret": fullKey,
	"resendDelivery":       fullKey,

	"importLinks":      adminKey,
	"eraseLinks":       adminKey,
	"move":             adminKey,
	checksOperation:    adminKey,
	"backup":           adminKey,
	"addUser":          adminKey,
	"listUsers":        adminKey,
	"removeUser":       adminKey,
	"resetTwoFactor":   adminKey,
	"editUser":         adminKey,
	"addTeam":          adminKey,
	"removeTeam":       adminKey,
	"setMember":        adminKey,
	"removeMember":     adminKey,
	"listCertificates": adminKey,
	"addDomain":        adminKey,
	"listDomains":      adminKey,
	"editDomain":       adminKey,
	"removeDomain":     adminKey,
	"addBan":           adminKey,
	"addBans":          adminKey,
	"listBans":         adminKey,
	"removeBan":        adminKey,
	"listReports":      adminKey,
	"banReported":      adminKey,
	"dismissReport":    adminKey,
	"setZone":          adminKey,
	"auditLog":         adminKey,
}

// documentNeed adds an operation's entry in needs to its description.
func documentNeed(op *huma.Operation) {
	need, listed := needs[op.OperationID]
	if !listed {
		panic("api: add " + op.OperationID + " to the table in needs.go")
	}
	op.Extensions = map[string]any{httpx.NeedExtension: need}
}
