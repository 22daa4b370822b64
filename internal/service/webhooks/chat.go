package webhooks

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Format is what a webhook posts.
type Format string

// The formats. All but JSON post plain text to a chat's robot.
const (
	JSON     Format = "json"
	Slack    Format = "slack"
	Feishu   Format = "feishu"
	DingTalk Format = "dingtalk"
	WeCom    Format = "wecom"
)

// Formats lists them all.
var Formats = []Format{JSON, Slack, Feishu, DingTalk, WeCom}

// TakesSecret reports whether the chat can ask for a signature, with a secret of its own.
func (f Format) TakesSecret() bool { return f == Feishu || f == DingTalk }

// chatInterval is the average time between messages, at the least. DingTalk and WeCom take 20 a minute.
const chatInterval = 5 * time.Second

// restAfterTry returns how long a type of event waits after a try. Each type has an equal part of a chat's rate.
func (h *hook) restAfterTry() time.Duration {
	if h.format() == JSON {
		return 0
	}
	return chatInterval * time.Duration(len(h.Events))
}

type slackMessage struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

type feishuMessage struct {
	Timestamp string `json:"timestamp,omitempty"`
	Sign      string `json:"sign,omitempty"`
	Type      string `json:"msg_type"`
	Content   struct {
		Text string `json:"text"`
	} `json:"content"`
}

// robotMessage is the same for DingTalk and WeCom.
type robotMessage struct {
	Type string `json:"msgtype"`
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
}

// chatRequest returns the request that posts a text, signed as the chat asks.
func chatRequest(ctx context.Context, h *hook, text string, now time.Time) (*http.Request, error) {
	body, err := chatBody(h, text, now)
	if err != nil {
		return nil, err
	}
	request, err := newPost(ctx, h.URL, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	if h.Format == DingTalk && h.Secret != "" {
		timestamp := strconv.FormatInt(now.UnixMilli(), 10)
		query := request.URL.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", signHMAC(h.Secret, timestamp+"\n"+h.Secret))
		request.URL.RawQuery = query.Encode()
	}
	return request, nil
}

func chatBody(h *hook, text string, now time.Time) ([]byte, error) {
	switch h.Format {
	case Slack:
		// The text has no angle brackets, which Slack would need escaped too.
		return json.Marshal(slackMessage{Text: strings.ReplaceAll(text, "&", "&amp;")})
	case Feishu:
		message := feishuMessage{Type: "text"}
		message.Content.Text = text
		if h.Secret != "" {
			// Feishu puts both in the key, and signs an empty message.
			message.Timestamp = strconv.FormatInt(now.Unix(), 10)
			message.Sign = signHMAC(message.Timestamp+"\n"+h.Secret, "")
		}
		return json.Marshal(message)
	default:
		message := robotMessage{Type: "text"}
		message.Text.Content = text
		return json.Marshal(message)
	}
}

func signHMAC(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// chatAnswer has Feishu's two fields, and then those of DingTalk and WeCom.
type chatAnswer struct {
	Code       *int   `json:"code"`
	Message    string `json:"msg"`
	ErrCode    *int   `json:"errcode"`
	ErrMessage string `json:"errmsg"`
}

// slackError matches the word with which Slack explains a refusal, such as channel_is_archived.
var slackError = regexp.MustCompile(`^[a-z_]{1,60}$`)

var errNotTheChat = errors.New("the answer is not one of this chat's; check the URL and the format")

// refusal returns the error that an answer's body holds, if any. Only Slack always says so in the status too.
func (f Format) refusal(status int, body []byte) error {
	succeeded := status/100 == 2
	if f == Slack && !succeeded && slackError.Match(body) {
		return fmt.Errorf("slack answered %d: %s", status, body)
	}
	if f == Slack || f == JSON {
		return nil
	}
	var answer chatAnswer
	_ = json.Unmarshal(body, &answer) // Any other body leaves the code nil.
	code, message := answer.ErrCode, answer.ErrMessage
	if f == Feishu {
		code, message = answer.Code, answer.Message
	}
	switch {
	case code == nil && succeeded:
		return errNotTheChat
	case code != nil && *code != 0:
		return fmt.Errorf("%s answered with the error %d: %s", f, *code, plain(message))
	}
	return nil
}
