package unknown

import (
	"encoding/json"
	"testing"
)

type item struct {
	ID   int    `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

type document struct {
	Title string `json:"title,omitempty"`
	Inner *item  `json:"inner,omitempty"`
	Items []item `json:"items,omitempty"`
}

func TestUnknownMembersSurviveARewrite(t *testing.T) {
	for _, c := range []struct {
		name, old string
		change    func(*document)
		want      string
	}{
		{
			"beside a changed member", `{"title":"a","later":[1,9007199254740993]}`,
			func(d *document) { d.Title = "b" },
			`{"later":[1,9007199254740993],"title":"b"}`,
		},
		{
			"without bringing a cleared member back", `{"title":"a","later":true}`,
			func(d *document) { d.Title = "" },
			`{"later":true}`,
		},
		{
			"within an object", `{"inner":{"name":"a","later":1}}`,
			func(d *document) { d.Inner.Name = "b" },
			`{"inner":{"later":1,"name":"b"}}`,
		},
		{
			"but not the object that held them", `{"inner":{"later":1}}`,
			func(d *document) { d.Inner = nil },
			`{}`,
		},
		{
			"in the item with the same id", `{"items":[{"id":1,"later":1},{"id":2,"later":2}]}`,
			func(d *document) { d.Items = []item{{ID: 2, Name: "b"}, {ID: 3}} },
			`{"items":[{"id":2,"later":2,"name":"b"},{"id":3}]}`,
		},
		{
			"in an unchanged item that has moved", `{"items":[{"name":"a","later":1},{"name":"b","later":2}]}`,
			func(d *document) { d.Items = []item{{Name: "b"}, {Name: "c"}} },
			`{"items":[{"later":2,"name":"b"},{"name":"c"}]}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var d document
			if err := json.Unmarshal([]byte(c.old), &d); err != nil {
				t.Fatal(err)
			}
			c.change(&d)
			if got, err := Keep([]byte(c.old), &d); err != nil || string(got) != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}
