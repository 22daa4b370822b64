package form

import (
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
)

// maxDraft leaves room for the form that carries a draft.
const maxDraft = MaxSize - 4<<10

// Draft returns the posted form, less its passwords, as text for another form to
// carry. It is empty if there is no form, or no room for it.
func (s *State) Draft() string {
	if s.PostForm.Has(DraftField) {
		return s.PostForm.Get(DraftField)
	}
	if s.Token() == "" {
		return ""
	}
	typed := maps.Clone(s.PostForm)
	for _, name := range typed[passwordsField] {
		if typed.Get(name) != "" {
			typed[againField] = append(slices.Clone(typed[againField]), name)
		}
		typed.Del(name)
	}
	draft := base64.RawURLEncoding.EncodeToString([]byte(typed.Encode()))
	if len(draft) > maxDraft {
		return ""
	}
	return draft
}

func (s *State) SetForm(typed url.Values) {
	s.PostForm = typed
	s.Form = s.URL.Query()
	maps.Copy(s.Form, typed)
}

// Typed reports whether the page shows a form in which any of these fields was
// filled in, changed or refused. Whatever folds them away must then be open.
func (s *State) Typed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		refused := s.Problem != nil && s.Problem.Field() == name
		return refused || s.Posted(name).touched() || slices.Contains(s.PostForm[againField], name)
	})
}

// WasTicked reports whether the posted form had one of a list of boxes ticked.
func (s *State) WasTicked(name, value string) bool {
	return slices.Contains(s.PostForm[name], value)
}
