package apipage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// parameter is a field or a parameter, as the API page lists it.
type parameter struct {
	Name, Type, Description string
	Required                bool
}

// schemas turns the API's schemas into the API page's tables and examples.
type schemas struct {
	registry huma.Registry
}

// jsonSchema returns the schema of a body as JSON, which is empty if it has no such form.
func jsonSchema(content map[string]*huma.MediaType) *huma.Schema {
	if media := content["application/json"]; media != nil && media.Schema != nil {
		return media.Schema
	}
	return &huma.Schema{}
}

func (s schemas) resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return s.registry.SchemaFromRef(schema.Ref)
	}
	return schema
}

// fields lists an object's members, by name.
func (s schemas) fields(schema *huma.Schema) []parameter {
	object := s.resolve(schema)
	var fields []parameter
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		fields = append(fields, s.describe(name, object.Properties[name], slices.Contains(object.Required, name)))
	}
	return fields
}

func (s schemas) describe(name string, schema *huma.Schema, required bool) parameter {
	return parameter{Name: name, Type: s.typeName(schema), Description: schema.Description, Required: required}
}

func (s schemas) typeName(schema *huma.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		var values []string
		for _, value := range schema.Enum {
			values = append(values, fmt.Sprint(value))
		}
		return strings.Join(values, " | ")
	case schema.Items != nil:
		return s.typeName(schema.Items) + "[]"
	}
	return s.resolve(schema).Type
}

// example returns JSON with the fields that have an example or are required.
func (s schemas) example(schema *huma.Schema) (string, error) {
	schema = s.resolve(schema)
	if given := slices.Concat(schema.Examples, schema.Enum); len(given) > 0 {
		text, err := json.Marshal(given[0])
		return string(text), err
	}
	if schema.Items != nil {
		item, err := s.example(schema.Items)
		return "[" + item + "]", err
	}
	if schema.Type != huma.TypeObject {
		return `"example"`, nil
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		field := schema.Properties[name]
		if len(field.Examples) == 0 && !slices.Contains(schema.Required, name) {
			continue
		}
		value, err := s.example(field)
		if err != nil {
			return "", err
		}
		members = append(members, `"`+name+`": `+value)
	}
	return "{" + strings.Join(members, ", ") + "}", nil
}
