package shlink

// allItems is the itemsPerPage that asks for one page with everything.
const allItems = -1

// paging is the page that a call asks for.
type paging struct{ page, size int }

func (q *parameters) paging(usualSize int) paging {
	p := paging{page: q.number("page", 1), size: q.number("itemsPerPage", usualSize)}
	if p.page < 1 {
		q.fail(badValue("page", "1 or more"))
	}
	if p.size < 1 && p.size != allItems {
		q.fail(badValue("itemsPerPage", "1 or more, or -1 for all"))
	}
	return p
}

type pagination struct {
	CurrentPage        int `json:"currentPage"`
	PagesCount         int `json:"pagesCount"`
	ItemsPerPage       int `json:"itemsPerPage"`
	ItemsInCurrentPage int `json:"itemsInCurrentPage"`
	TotalItems         int `json:"totalItems"`
	// Capped is duan's own. It is set if the list may have more than TotalItems.
	Capped bool `json:"capped,omitempty"`

	// from and to are the page's place among the items.
	from, to int
}

// list is a page, as all of Shlink's lists have it.
type list[T any] struct {
	Data       []T        `json:"data"`
	Pagination pagination `json:"pagination"`
}

// among finds the page among so many items. Past the end it is empty, unless the
// list is capped, and so has no known end.
func (p paging) among(total int, capped bool) (pagination, error) {
	size := p.size
	if size == allItems {
		size = max(total, 1)
	}
	from := int(min(int64(p.page-1)*int64(size), int64(total)))
	if capped && from == total && p.page > 1 {
		return pagination{}, errPastCap.New(total).In("page")
	}
	to := from + min(size, total-from)
	return pagination{
		CurrentPage:        p.page,
		PagesCount:         1 + max(total-1, 0)/size,
		ItemsPerPage:       size,
		ItemsInCurrentPage: to - from,
		TotalItems:         total,
		Capped:             capped,
		from:               from,
		to:                 to,
	}, nil
}

// listOf shows a page's items. Its data is never null.
func listOf[Item, Shown any](page pagination, items []Item, show func(Item) Shown) list[Shown] {
	data := make([]Shown, len(items))
	for i, item := range items {
		data[i] = show(item)
	}
	page.ItemsInCurrentPage = len(data)
	return list[Shown]{Data: data, Pagination: page}
}
