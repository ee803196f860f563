package spec

import (
	"reflect"
	"slices"
	"strings"
)

// field is one key of a struct in spec.go, as its tags describe it.
type field struct {
	key, doc, optionalFor string
	words, kinds          []string
	required, short       bool
	index                 []int
	goType                reflect.Type
}

func fieldsOf(structType reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(structType) {
		if options := strings.Split(f.Tag.Get("key"), ","); options[0] != "" {
			fields = append(fields, field{
				key: options[0], doc: f.Tag.Get("doc"), optionalFor: f.Tag.Get("optional"),
				words: strings.Fields(f.Tag.Get("words")), kinds: strings.Fields(f.Tag.Get("kinds")),
				required: slices.Contains(options[1:], "required"), short: slices.Contains(options[1:], "short"),
				index: f.Index, goType: f.Type,
			})
		}
	}
	return fields
}

// appliesTo reports whether a workload of this kind has the field. Other structs have no kind.
func (f field) appliesTo(kind string) bool {
	return kind == "" || len(f.kinds) == 0 || slices.Contains(f.kinds, kind)
}

func (Entry[T]) isEntry() {}

func isEntryList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Implements(reflect.TypeFor[interface{ isEntry() }]())
}
