package visitor

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"testing"

	"duan/internal/link"
	"duan/internal/testlab/testenv"
)

func TestRulesCanNameAllThatAgentsAreCalled(t *testing.T) {
	for _, c := range []struct {
		marks []mark
		known []string
	}{{apps, link.Apps}, {browsers, link.Browsers}, {systems, link.Systems}, {devices, link.Devices}} {
		for _, m := range c.marks {
			if !slices.Contains(c.known, m.name) {
				t.Errorf("link/rule_names.go lacks %q", m.name)
			}
		}
	}
}

// storeFor goes by what a user agent says of its device, without the library.
func storeFor(agent string) string {
	for _, c := range [][2]string{
		{`Windows Phone`, link.DefaultRule}, {`\((iPhone|iPad|iPod)|CriOS`, "App Store"}, {`\([^)]*Android`, "Google Play"},
	} {
		if regexp.MustCompile(c[0]).MatchString(agent) {
			return c[1]
		}
	}
	return link.DefaultRule
}

func TestRealUserAgentsReachTheRightAppStore(t *testing.T) {
	file, err := os.Open(testenv.Shared(t, "data/user-agents.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rules := link.Rules{{Name: "App Store", Systems: []string{"iOS"}}, {Name: "Google Play", Systems: []string{"Android"}}}
	reached := map[string]int{}
	for lines := json.NewDecoder(file); lines.More(); {
		var sample struct {
			Agent string
			Bot   bool
		}
		if err := lines.Decode(&sample); err != nil {
			t.Fatal(err)
		}
		if sample.Bot {
			continue
		}
		a := readAgent(sample.Agent)
		got := link.DefaultRule
		if rule := rules.Choose(&link.Facts{System: a.system}); rule != nil {
			got = rule.Name
		}
		if want := storeFor(sample.Agent); got != want {
			t.Errorf("%s\n\treaches %s, want %s", sample.Agent, got, want)
		}
		reached[got]++
		_, systemErr := link.CleanSystem(a.system)
		_, deviceErr := link.CleanDevice(a.device)
		_, browserErr := link.CleanBrowser(a.browser)
		if err := errors.Join(systemErr, deviceErr, browserErr); err != nil && !a.bot {
			t.Errorf("no rule could name %s: %v", sample.Agent, err)
		}
	}
	t.Log(reached)
	if len(reached) != 3 {
		t.Error("the sample lacks a kind of device")
	}
}

func TestOnlyProgramsThatDrawCardsArePreviewers(t *testing.T) {
	for agent, want := range map[string]bool{
		"facebookexternalhit/1.1 Facebot Twitterbot/1.0":                    true,
		"Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)":        true,
		"TelegramBot (like TwitterBot)":                                     true,
		"WhatsApp/2.23.20.0 A":                                              true,
		"Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)": true,
		"Googlebot/2.1 (+http://www.google.com/bot.html)":                   false,
		"curl/8.5.0":                       false,
		iOSView + " MicroMessenger/8.0.61": false,
		mac + " Slack/4.41 Electron/33.0":  false,
	} {
		if got := classify(t, Clues{UserAgent: agent}).Previews; got != want {
			t.Errorf("%s: previews is %t", agent, got)
		}
	}
}
