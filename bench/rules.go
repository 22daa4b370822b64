package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
)

// ruleConditions has every kind of condition. No planned visit meets any but the last,
// which takes half of them, so each is tried against all ten.
var ruleConditions = []string{
	`"systems":["HarmonyOS","ChromeOS"]`,
	`"systems":["iOS"],"devices":["tablet"]`,
	`"devices":["tv"]`,
	`"browsers":["WeChat","QQ","Weibo"]`,
	`"countries":["DE","AT","CH"]`,
	`"languages":["zh-TW","zh-HK"]`,
	`"languages":["ja","ko"]`,
	`"query":{"from":"poster"}`,
	`"until":"2020-01-01T00:00:00Z"`,
	`"percent":50`,
}

// ruledVisit is what both links are sent besides a user agent, so that every condition has work to do.
const ruledVisit = "Accept-Language: zh-CN,zh;q=0.9,en;q=0.8\r\nX-Country: CN"

// rules has a link with ten rules and a plain one take turns on one server.
func rules(ctx context.Context, r rig) (found report, err error) {
	r.serveFlags = append([]string{"--trusted-proxies", "127.0.0.0/8", "--country-header", "X-Country"}, r.serveFlags...)
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	ruled, err := d.enter(ctx, "ruled", ruleConditions)
	if err != nil {
		return found, err
	}
	plain, err := d.enter(ctx, "plain", nil)
	if err != nil {
		return found, err
	}
	if err := alternate(ctx, r, []*entrant{ruled, plain}); err != nil {
		return found, err
	}
	found.note("ten rules: %s", summarise(ruled.rounds))
	found.note("plain:     %s", summarise(plain.rounds))
	found.note("ten rules over plain, round by round: rate %s, CPU a request %s",
		ratios(ruled.rounds, plain.rounds, round.rate), ratios(ruled.rounds, plain.rounds, round.microsEach))
	d.rig.rounds *= 2 // This one server has taken the rounds of both links.
	counts, err := checkClicks(ctx, d, answered(ruled.rounds)+answered(plain.rounds))
	if err != nil {
		return found, err
	}
	shares, err := checkRules(ctx, d)
	found.checked = counts + "\n" + shares
	return found, err
}

// enter makes a link with a rule for each of some conditions, and plans visits to it.
func (d *duan) enter(ctx context.Context, alias string, conditions []string) (*entrant, error) {
	var list []string
	for i, condition := range conditions {
		list = append(list, fmt.Sprintf(`{"name":"rule %d","longURL":%q,%s}`, i+1, destination(i+1), condition))
	}
	body := fmt.Appendf(nil, `{"alias":%q,"longURL":%q,"rules":[%s]}`, alias, destination(0), strings.Join(list, ","))
	create := d.call(http.MethodPost, "/api/v1/links", body)
	create.want = http.StatusCreated
	if _, _, err := create.do(ctx); err != nil {
		return nil, err
	}
	const planned = 1 << 16
	target := made{code: alias + "?from=mail&n=1"}
	plan, err := planVisits(d.rig, drawVisits(d.rig, planned, func() made { return target }))
	if err != nil {
		return nil, err
	}
	own := d.rig.path(alias + ".txt")
	visits := load{d.origin(publicListener), visitsScript, []string{own, ruledVisit}}
	return &entrant{server: d, nextLoad: func() load { return visits }}, os.Rename(plan, own)
}

// checkRules makes sure that no rule but the last took a visit.
func checkRules(ctx context.Context, d *duan) (string, error) {
	body, err := d.ask(ctx, http.MethodGet, "/api/v1/links/ruled/stats", nil)
	if err != nil {
		return "", err
	}
	var stats struct {
		Rules []struct {
			Name   string
			Clicks int64
		}
	}
	if err := json.Unmarshal(body, &stats); err != nil {
		return "", err
	}
	shares := fmt.Sprint(stats.Rules)
	if len(stats.Rules) != 2 || !strings.Contains(shares, "{rule 10 ") || !strings.Contains(shares, "{default ") {
		return "", fmt.Errorf("the clicks by rule are %s, want the last rule and the default", shares)
	}
	return "Clicks by rule: " + shares + ".", nil
}
