package spec

import (
	"encoding/json"
	"reflect"

	"loadstone/spec/sqltext"
)

// GeneratorType tells the JSON Schema about one type of generator.
type GeneratorType struct {
	Name    string
	Options []string
}

type object = map[string]any

// JSONSchema describes a spec for editors. It requires no key, since an entry may override only
// part of an included one.
func JSONSchema(generators []GeneratorType) ([]byte, error) {
	definitions := object{"Value": valueSchema(generators)}
	root := schemaOf(reflect.TypeFor[Spec](), definitions)
	root["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	root["title"] = "Loadstone spec"
	root["$defs"] = definitions
	return json.MarshalIndent(root, "", " ")
}

func scalarSchema() object { return object{"type": []string{"string", "number", "boolean"}} }

func reference(name string) object { return object{"$ref": "#/$defs/" + name} }

func closedObject(properties object) object {
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}

func valueSchema(generators []GeneratorType) object {
	var names []string
	var rules []object
	for _, generator := range generators {
		names = append(names, generator.Name)
		options := object{"type": true}
		for _, option := range generator.Options {
			options[option] = true
		}
		rules = append(rules, object{
			"if":   object{"type": "object", "required": []string{"type"}, "properties": object{"type": object{"const": generator.Name}}},
			"then": closedObject(options),
		})
	}
	typeName := object{"anyOf": []object{{"enum": names}, {"type": "string"}}, "description": "A generator type, or another generator's name."}
	return object{"properties": object{"type": typeName, "const": object{"description": "A literal."}}, "allOf": rules}
}

func schemaOf(t reflect.Type, definitions object) object {
	switch reflect.Zero(t).Interface().(type) {
	case Text, Formula:
		return scalarSchema()
	case Data:
		return object{}
	case Value:
		return reference("Value")
	case Params:
		return object{"items": reference("Value"), "additionalProperties": reference("Value")}
	case Statement:
		dialects := object{}
		for _, dialect := range sqltext.Dialects {
			dialects[dialect] = scalarSchema()
		}
		definitions["Statement"] = object{"anyOf": []object{{"type": "string"}, closedObject(dialects)}}
		return reference("Statement")
	}
	switch {
	case isEntryList(t):
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem().Field(1).Type, definitions)}
	case t.Kind() == reflect.Slice:
		item := schemaOf(t.Elem(), definitions)
		return object{"anyOf": []object{{"type": "array", "items": item}, item}}
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem(), definitions)
	case definitions[t.Name()] == nil:
		definitions[t.Name()] = true // a step holds steps
		definitions[t.Name()] = structSchema(t, definitions)
	}
	return reference(t.Name())
}

func structSchema(t reflect.Type, definitions object) object {
	properties := object{}
	schema := closedObject(properties)
	for _, f := range fieldsOf(t) {
		property := schemaOf(f.goType, definitions)
		if len(f.words) > 0 {
			property = object{"enum": f.words}
		}
		property["description"] = f.doc
		properties[f.key] = property
		if f.short {
			schema = object{"anyOf": []object{schema, schemaOf(f.goType, definitions)}}
		}
	}
	return schema
}
