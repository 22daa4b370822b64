package yourls

import (
	"context"
	"net/http"
	"strconv"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// newLink is a link in the answer to shorturl.
type newLink struct {
	Keyword string `json:"keyword" xml:"keyword"`
	URL     string `json:"url" xml:"url"`
	Title   string `json:"title" xml:"title"`
	Date    string `json:"date" xml:"date"`
	// IP is always empty, since duan keeps no addresses.
	IP string `json:"ip" xml:"ip"`
	// Clicks is there if the link existed already.
	Clicks *int64 `json:"clicks,omitempty" xml:"clicks,omitempty"`
}

func (c call) shorten(ctx context.Context) (answer, error) {
	title, _ := link.FitText(c.parameters.Get("title"), link.MaxTitle)
	result, err := c.links.CreateOne(ctx, c.actor, link.Request{
		LongURL:  c.parameters.Get("url"),
		Alias:    c.parameters.Get("keyword"),
		Settings: link.Settings{Title: title},
	})
	if err != nil {
		return answer{}, err
	}
	view := result.Link
	made := &newLink{Keyword: view.Code, URL: view.LongURL, Title: view.Title, Date: formatTime(view.CreatedAt)}
	a := answer{status: http.StatusOK, document: document{
		Status:     "success",
		Code:       new(""),
		Message:    view.LongURL + " added to database",
		ErrorCode:  new(""),
		StatusCode: statusOK,
	}}
	if result.Reused {
		// To YOURLS this is a failure, from which its clients know to take the link.
		a = failedShorten(http.StatusBadRequest, "error:url", view.LongURL+" already exists in database")
		made.Clicks = new(clicksOf(&view))
	}
	a.simple = view.ShortURL
	a.document.URL = made
	a.document.Title = &view.Title
	a.document.ShortURL = view.ShortURL
	return a, nil
}

// failedShorten gives nothing in the simple format, where any text would be taken for the short URL.
func failedShorten(status int, code, message string) answer {
	number := strconv.Itoa(status)
	return answer{
		status:   status,
		document: document{Status: "fail", Code: &code, Message: message, ErrorCode: &number, StatusCode: number},
	}
}

func (call) refuseShorten(e *fault.Error) answer {
	return failedShorten(statusOf(e), failureCode(e), e.Error())
}

// failureCode returns YOURLS's code for an error, or one made from duan's reason.
func failureCode(e *fault.Error) string {
	switch {
	case e.Cause() == "already-short":
		return "error:noloop"
	case e.Reason() == fault.InvalidURL:
		return "error:nourl"
	case e.Field() == "alias":
		return "error:keyword"
	case fault.IsServerSide(e):
		return "error:db"
	}
	return "error:" + string(e.Reason())
}
