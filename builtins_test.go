package loadstone

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"loadstone/generators"
	"loadstone/spec"
)

var update = flag.Bool("update", false, "write schemas/spec.schema.json from the Go types")

const schemaPath = "schemas/spec.schema.json"

func TestSchemaIsCurrent(t *testing.T) {
	var types []spec.GeneratorType
	for _, kind := range generators.Types {
		types = append(types, spec.GeneratorType{Name: kind.Name, Options: kind.Options()})
	}
	want, err := spec.JSONSchema(types)
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(schemaPath, want, 0o600)
	}
	if got, _ := os.ReadFile(schemaPath); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date; run make schema (%v)", schemaPath, err)
	}
}

func TestSchemaAcceptsBuiltinsAndCatchesTypos(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var document any
		if err := yaml.Unmarshal(text, &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	names, _ := fs.Glob(Builtins, "*/*.yaml")
	for _, name := range names {
		text, _ := Builtins.ReadFile(name)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, text := range []string{"workloads: [{concurency: 1}]", "workloads: [{kind: scirpt}]", "generators: {g: {type: int, rnage: 1}}", "workloads: [{transaction: [{do: [{qeury: x}]}]}]"} {
		if validate([]byte(text)) == nil {
			t.Errorf("it accepts %s", text)
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for tree, forbidden := range map[string][]string{
		"runtime":    {"cmd/", "drivers/"},
		"spec":       {"cmd/", "runtime", "drivers", "generators"},
		"generators": {"cmd/", "runtime", "drivers", "spec\n"},
		"drivers":    {"cmd/", "runtime", "generators", "spec\n"},
	} {
		imports, err := exec.Command("go", "list", "-deps", "./"+tree+"/...").Output()
		for _, prefix := range forbidden {
			if err != nil || strings.Contains(string(imports), "loadstone/"+prefix) {
				t.Errorf("%s imports %s (%v)", tree, prefix, err)
			}
		}
	}
}
