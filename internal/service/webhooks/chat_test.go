package webhooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"duan/internal/store/outbox"
)

const robotSecret = "SEC0123"

// standIn acts as a chat's robot does. It returns the text that the chat would show, and its answer.
type standIn func(r *http.Request, body []byte, now time.Time) (shown string, status int, answer string)

func digest(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

var standIns = map[Format]standIn{
	Slack: func(r *http.Request, body []byte, _ time.Time) (string, int, string) {
		var m struct {
			Text   string
			Mrkdwn *bool
		}
		switch {
		case r.URL.Query().Get("key") != "right":
			return "", http.StatusNotFound, "no_service"
		case json.Unmarshal(body, &m) != nil || m.Text == "" || m.Mrkdwn == nil || *m.Mrkdwn:
			return "", http.StatusBadRequest, "invalid_payload"
		}
		return strings.NewReplacer("&amp;", "&", "&lt;", "<").Replace(m.Text), http.StatusOK, "ok"
	},
	Feishu: func(_ *http.Request, body []byte, now time.Time) (string, int, string) {
		var m struct {
			Timestamp, Sign string
			Type            string `json:"msg_type"`
			Content         struct{ Text string }
		}
		switch {
		case json.Unmarshal(body, &m) != nil || m.Type != "text" || len(body) > 20_000:
			return "", http.StatusBadRequest, `{"code":9499,"msg":"Bad Request","data":{}}`
		case m.Timestamp != fmt.Sprint(now.Unix()) || m.Sign != digest(m.Timestamp+"\n"+robotSecret, ""):
			return "", http.StatusOK, `{"code":19021,"msg":"sign match fail or timestamp is not within one hour from current time"}`
		}
		return m.Content.Text, http.StatusOK, `{"StatusCode":0,"code":0,"data":{},"msg":"success"}`
	},
	DingTalk: func(r *http.Request, body []byte, now time.Time) (string, int, string) {
		query, timestamp := r.URL.Query(), fmt.Sprint(now.UnixMilli())
		isSigned := query.Get("timestamp") == timestamp && query.Get("sign") == digest(robotSecret, timestamp+"\n"+robotSecret)
		if !isSigned || query.Get("key") != "right" {
			return "", http.StatusOK, `{"errcode":310000,"errmsg":"sign not match"}`
		}
		return robotText(body), http.StatusOK, `{"errcode":0,"errmsg":"ok"}`
	},
	WeCom: func(r *http.Request, body []byte, _ time.Time) (string, int, string) {
		switch {
		case r.URL.Query().Get("key") != "right":
			return "", http.StatusOK, `{"errcode":93000,"errmsg":"invalid webhook url"}`
		case len(robotText(body)) > 2048:
			return "", http.StatusOK, `{"errcode":40058,"errmsg":"text.content exceed max length 2048"}`
		}
		return robotText(body), http.StatusOK, `{"errcode":0,"errmsg":"ok"}`
	},
}

func robotText(body []byte) string {
	var m struct {
		Msgtype string
		Text    struct{ Content string }
	}
	if json.Unmarshal(body, &m) != nil || m.Msgtype != "text" {
		return ""
	}
	return m.Text.Content
}

// chatIn points the webhook at a stand-in, and returns the messages that it shows.
func (f *fixture) chatIn(format Format, key, secret string) (shown *[]string) {
	shown = new([]string)
	f.receiveWith(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text, status, answer := standIns[format](r, body, f.clock)
		*shown = append(*shown, text)
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	})
	f.hook.URL += "/?key=" + key
	f.hook.Format, f.hook.Secret = format, secret
	f.registry.hooks.Store(&[]hook{*f.hook})
	return shown
}

func TestEachChatShowsUsersTextAsShortPlainText(t *testing.T) {
	texts := []string{
		"R&D &lt;!here", `<!channel> <at user_id="all">all</at> <@all> @所有人`, "[pay](x) **now**\nduan · forged",
		strings.Repeat("短", 3000), strings.Repeat("@", 3000), "sixth", "seventh",
	}
	var items []item
	for _, text := range texts {
		items = append(items, item{lines: []string{text}})
	}
	for format := range standIns {
		f := newFixture(t)
		shown := f.chatIn(format, "right", robotSecret)
		if d := f.adminPoster.post(t.Context(), f.hook, "id", outbox.LinkCreated, items); !d.Delivered {
			t.Fatalf("%s: %+v", format, d)
		}
		text := (*shown)[0]
		isWhole := strings.HasPrefix(text, "duan · New links\nR&D &lt;!here\n") && strings.HasSuffix(text, "\nand 2 more")
		if !isWhole || strings.ContainsAny(text, "<>@[*") || strings.Count(text, "\n") != 6 || strings.ContainsRune(text, utf8.RuneError) {
			t.Errorf("%s shows %q", format, text)
		}
	}
}

func TestAChatsRefusalIsAFailureWhateverItsStatus(t *testing.T) {
	for format, want := range map[Format]string{Slack: "no_service", Feishu: "19021", DingTalk: "310000", WeCom: "93000"} {
		f := newFixture(t)
		f.chatIn(format, "wrong", "wrong")
		f.add(1)
		if state := f.pass(0); state.Failures != 1 || state.Waiting != 1 || !strings.Contains(state.Deliveries[0].Error, want) {
			t.Errorf("%s: the webhook is %+v", format, state)
		}
	}
	if WeCom.refusal(http.StatusOK, []byte("<html>")) == nil {
		t.Error("a page counts as a robot's answer")
	}
}

func TestAChatGetsAtMost20MessagesAMinute(t *testing.T) {
	f := newFixture(t)
	shown := f.chatIn(WeCom, "right", "")
	for range 60 {
		f.add(1)
		f.check(f.changes.Append(t.Context(), 1, []byte("[]")))
		f.pass(time.Second)
	}
	if len(*shown) > 20 || f.pass(time.Minute).Waiting != 0 {
		t.Errorf("%d messages were sent, or some events still wait", len(*shown))
	}
}

func TestTheLongestSummaryFitsInWeCom(t *testing.T) {
	long := strings.Repeat("😀", 64)
	summary := &Summary{Team: long, Filter: Filter{Tag: long}, Campaigns: []CampaignSummary{{Name: long}, {Name: long}, {Name: long}}}
	for language, w := range wordings {
		text := w.message(WeeklySummary, []item{{lines: w.summary(summary)}})
		if len(text) > 2048 || strings.Contains(text, "%!") || len(w.titles) != len(Types)+1 {
			t.Errorf("in %s it has %d bytes: %s", language, len(text), text)
		}
	}
}
