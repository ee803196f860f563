package spec

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"loadstone/spec/value"
)

// Limits on one file, far above real use.
const (
	maxNodes   = 500_000 // after aliases are expanded
	maxNesting = 100
)

// yamlReader turns the YAML library's tree into Nodes, and catches YAML's traps on the way.
type yamlReader struct {
	file     *File
	problems *Problems
	nodes    int
	gaveUp   bool
}

// parseYAML returns nil for a file that is empty or that could not be parsed.
func parseYAML(file *File, problems *Problems) *Node {
	r := &yamlReader{file: file, problems: problems}
	var root *Node
	for decoder := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root
		} else if err != nil {
			r.syntaxError(err)
			return nil
		}
		switch node := r.convert(document.Content[0], 0); {
		case r.gaveUp:
			return nil
		case node.isNull():
		case root != nil:
			problems.Add(node.Pos, "a second YAML document starts here").WithHint("a spec is one document: remove the --- line")
		default:
			root = node
		}
	}
}

var (
	yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	keyAndValue   = regexp.MustCompile(`^(\s*(?:- )?[\w-]+: +)(.+)$`)
	leadingZero   = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
	// The library's parser, unlike its scanner, counts lines from 0.
	parserError = regexp.MustCompile(`^did not find expected (key|node content|'-'|',' or|<document)`)
)

func (r *yamlReader) syntaxError(err error) {
	pos, message := Pos{File: r.file, Line: 1}, err.Error()
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		message = message[len(match[0]):]
		if line, err := strconv.Atoi(match[1]); err == nil {
			if pos.Line = line; parserError.MatchString(message) {
				pos.Line++
			}
		}
	}
	pos.Line = min(pos.Line, len(r.file.lines))
	if strings.Contains(message, "tab character") && pos.Line < len(r.file.lines) && !strings.Contains(r.file.lines[pos.Line-1], "\t") {
		pos.Line++
	}
	line := r.file.lines[pos.Line-1]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	pos.Column = len(indent) + 1
	problem := r.problems.Add(pos, "this is not valid YAML: %s", message)
	switch match := keyAndValue.FindStringSubmatch(line); {
	case strings.Contains(indent, "\t"):
		problem.WithHint("indent with spaces, not tabs")
	case match != nil && !strings.ContainsAny(match[2][:1], `{["'`) && (strings.Contains(match[2], ": ") || strings.ContainsAny(match[2][:1], "!&*@`%")):
		problem.WithHint("quote the value: %s%q", strings.TrimLeft(match[1], " "), match[2])
	case strings.Contains(message, "',' or"):
		problem.WithHint("inside { } and [ ], quote any text that holds one of , ? : [ ] { }, and close each bracket")
	default:
		problem.WithHint("check the indentation and the quotes from this line on")
	}
}

func (r *yamlReader) convert(source *yaml.Node, depth int) *Node {
	node := &Node{Pos: Pos{r.file, source.Line, source.Column}}
	if r.nodes++; !r.gaveUp && (r.nodes > maxNodes || depth > maxNesting) {
		r.gaveUp = true
		r.problems.Add(node.Pos, "the file passes the limit of %d values or %d levels, with its aliases expanded", maxNodes, maxNesting)
	}
	if r.gaveUp {
		return node
	}
	r.refuseTag(source, node.Pos)
	switch source.Kind {
	case yaml.AliasNode:
		return r.convert(source.Alias, depth+1)
	case yaml.SequenceNode:
		node.Shape = List
		if !r.splitAtComma(source) {
			for _, item := range source.Content {
				node.Items = append(node.Items, r.convert(item, depth+1))
			}
		}
	case yaml.MappingNode:
		node.Shape = Map
		if !r.splitAtComma(source) {
			r.convertPairs(source, node, depth)
		}
	default:
		r.convertScalar(source, node)
	}
	return node
}

// restOfLine returns a line from pos on, up to the given number of characters.
func (r *yamlReader) restOfLine(pos Pos, most int) string {
	line := r.file.line(pos.Line)
	from := min(max(pos.Column-1, 0), len(line))
	return string(line[from:min(from+most, len(line))])
}

// refuseTag catches `when: !done`, where YAML takes the negation for a tag and drops it.
func (r *yamlReader) refuseTag(source *yaml.Node, pos Pos) {
	tagged := source.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(source.Tag, "!!")
	// The library keeps no trace of a lone !, so look at the text.
	if line := r.file.lines[min(pos.Line, len(r.file.lines))-1]; !tagged && source.Kind == yaml.ScalarNode && len(line) < 1000 {
		tagged = strings.Contains(line, "! ") && r.restOfLine(pos, 2) == "! "
	}
	if tagged {
		r.problems.Add(pos, "YAML reads a leading ! as a tag").WithHint("quote it: %q", r.restOfLine(pos, 200))
	}
}

// splitAtComma catches {n: uniform(1, 9)}, which YAML cuts into "uniform(1" and "9)".
func (r *yamlReader) splitAtComma(source *yaml.Node) bool {
	if source.Style&yaml.FlowStyle == 0 {
		return false
	}
	unclosed := func(text string) bool { return strings.Count(text, "(") > strings.Count(text, ")") }
	for i, first := range source.Content {
		if first.Kind != yaml.ScalarNode || first.Style != 0 || !unclosed(first.Value) {
			continue
		}
		whole := first.Value
		for _, next := range source.Content[i+1 : min(i+200, len(source.Content))] {
			if next.Value != "" && unclosed(whole) {
				whole += ", " + next.Value
			}
		}
		r.problems.Add(Pos{r.file, first.Line, first.Column}, "inside { } or [ ], YAML splits this at the comma").WithHint("quote it: %q", whole)
		return true
	}
	return false
}

func (r *yamlReader) convertPairs(source *yaml.Node, node *Node, depth int) {
	seen := map[string]Pos{}
	var merged []Pair
	for pair := range slices.Chunk(source.Content, 2) {
		key, item := r.convert(pair[0], depth+1), r.convert(pair[1], depth+1)
		first, repeated := seen[key.Text]
		switch {
		case r.gaveUp:
			return
		case pair[0].Tag == "!!merge":
			for _, base := range append(item.Items, item) {
				merged = append(merged, base.Pairs...)
			}
		case key.Shape != Scalar:
			r.problems.Add(key.Pos, "a key must be a single value, not %s", key.Shape).WithHint("quote text that starts with { or [")
		case repeated:
			r.problems.Add(key.Pos, "%q is given twice; it is also on line %d", key.Text, first.Line)
		default:
			seen[key.Text] = key.Pos
			node.Pairs = append(node.Pairs, Pair{key, item})
		}
	}
	merged = slices.DeleteFunc(merged, func(p Pair) bool {
		_, overridden := seen[p.Key.Text]
		seen[p.Key.Text] = p.Key.Pos
		return overridden
	})
	node.Pairs = append(merged, node.Pairs...)
}

func (r *yamlReader) convertScalar(source *yaml.Node, node *Node) {
	node.Text, node.Literal, node.textPos = source.Value, value.OfString(source.Value), node.Pos
	switch {
	case source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		node.textPos.Line, node.textPos.Column = node.Pos.Line+1, 1
	case source.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		node.textPos.Column++
	}
	digits := strings.ReplaceAll(source.Value, "_", "")
	switch source.ShortTag() {
	case "!!null":
		node.Literal = value.Value{}
	case "!!bool":
		node.Literal = value.OfBool(strings.EqualFold(source.Value, "true"))
	case "!!timestamp":
		if instant, ok := value.ParseTime(source.Value); ok {
			node.Literal = instant
		}
	case "!!int", "!!float":
		if leadingZero.MatchString(source.Value) {
			r.problems.Add(node.Pos, "YAML may read a number with a leading zero as octal").
				WithHint("drop the zero for a number, or quote it for text: {const: %q}", source.Value)
		} else if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
			node.Literal = value.OfInt(whole)
		} else if number, ok := value.ParseNumber(digits); ok {
			node.Literal = number
		}
	}
}
