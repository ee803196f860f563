package spec

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"loadstone/spec/value"
)

// notInYAML matches what JSON files hold that YAML does not: a comment line, or a surrogate pair.
// It also matches an escaped backslash, only to step over it.
var notInYAML = regexp.MustCompile(`(?mi)^\s*//.*$|\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}`)

func asYAML(found string) string {
	var character string
	if strings.HasPrefix(found, `\u`) && json.Unmarshal([]byte(`"`+found+`"`), &character) == nil {
		return character
	}
	return strings.Replace(found, "//", " #", 1)
}

// ReadJSON reads a file for a package that translates it into a spec. YAML's parser does it, since
// that keeps positions and takes trailing commas and line breaks in strings. It returns nil after
// a problem.
func ReadJSON(path string, problems *Problems) *Node {
	file, err := readFile(nil, path)
	if err != nil {
		problems.Add(Pos{}, "%v", err)
		return nil
	}
	file = newFile(file.Name, notInYAML.ReplaceAllStringFunc(file.Text, asYAML))
	before := problems.Count()
	root := parseYAML(file, problems)
	if root == nil && problems.Count() == before {
		problems.Add(Pos{File: file}, "the file is empty")
	}
	return root
}

// FromTree is Load for a translated tree, whose nodes keep the positions that they came from.
func FromTree(root *Node, builtins fs.FS) (*Spec, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(root.yaml()); err != nil {
		return nil, err
	}
	l, file := &loader{builtins: builtins, problems: &Problems{}}, newFile(root.Pos.File.Name, text.String())
	return l.decodeTree(l.withIncludes(root, file), file)
}

func (n *Node) yaml() *yaml.Node {
	out := &yaml.Node{Kind: [...]yaml.Kind{Scalar: yaml.ScalarNode, List: yaml.SequenceNode, Map: yaml.MappingNode}[n.Shape], Value: n.Text}
	children, width := n.Items, 0
	for _, pair := range n.Pairs {
		children = append(children, pair.Key, pair.Value)
	}
	for _, child := range children {
		if out.Content, width = append(out.Content, child.yaml()), width+len(child.Text)+2; child.Shape != Scalar {
			width = 1000
		}
	}
	if n.IsString() {
		out.Tag = "!!str"
	} else if n.Shape != Scalar && width < 60 {
		out.Style = yaml.FlowStyle
	}
	return out
}

// NewLiteral makes a scalar that holds a number or a boolean.
func NewLiteral(v value.Value, pos Pos) *Node { return &Node{Pos: pos, Text: v.String(), Literal: v} }

// NewData makes the node that holds a value.
func NewData(v value.Value, pos Pos) *Node {
	n := &Node{Pos: pos, Shape: Map}
	switch v.Kind() {
	case value.List:
		n.Shape = List
		for _, item := range v.Items() {
			n.Items = append(n.Items, NewData(item, pos))
		}
	case value.Record:
		for i, name := range v.Names() {
			n.Set(name, NewData(v.Items()[i], pos))
		}
	default:
		return NewLiteral(v, pos)
	}
	return n
}

// Set adds a key to a map, unless the value is nil.
func (n *Node) Set(key string, v *Node) *Node {
	if n.Shape = Map; v != nil {
		n.Pairs = append(n.Pairs, Pair{NewText(key, v.Pos), v})
	}
	return n
}
