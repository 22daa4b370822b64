package page

import (
	"duan/internal/web/httpx"
)

// withinMemory runs a handler once there is room for a page of links, which is
// the most that any page or download holds at a time.
func withinMemory(rq *View, handle Handler) error {
	user := rq.Actor().ID
	if user == 0 {
		return handle(rq) // Strangers are shown no list.
	}
	release, err := rq.App.Memory.Reserve(rq.Context(), user, httpx.PageMemory)
	if err != nil {
		return err
	}
	defer release()
	return handle(rq)
}
