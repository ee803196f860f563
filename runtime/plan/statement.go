package plan

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Statement is SQL with its values compiled.
type Statement struct {
	// Number is its place in Program.Statements.
	Number int
	// Label is the text as written, on one line and without passwords.
	Label  string
	Effect sqltext.Effect
	// Text is what the server gets. It is empty when that changes from execution to execution.
	Text string
	// Prepared is set when the text, or each form that spreading gives it, is worth preparing.
	Prepared bool
	// ExpectsCount is set if its step has num_rows.
	ExpectsCount bool

	Pos    spec.Pos
	pieces []piece
}

// piece is literal text, or a value with the text that stood for it.
type piece struct {
	text    string
	value   eval.Func
	uses    eval.Uses
	inline  bool
	quoting sqltext.Quoting
	spread  bool
}

// statementTexts picks the text for the target's dialect, and splits that of a script.
func (b *stepBuilder) statementTexts(source spec.Statement) []*spec.Node {
	text := source.Node
	if source.Shape == spec.Map {
		text = nil
		for _, dialect := range b.target.dialects() {
			if i := slices.IndexFunc(source.Pairs, func(p spec.Pair) bool { return spec.DialectName(p.Key.Text) == dialect }); i >= 0 && text == nil {
				text = source.Pairs[i].Value
			}
		}
	}
	if text == nil || text.Literal.Kind() == value.Bool && !text.Literal.Bool() {
		if b.unreachable == 0 {
			b.program.Skipped = "it has no statement for " + b.target.Engine.Name
		}
		return nil
	}
	if strings.EqualFold(text.Text, "skip") {
		return nil
	}
	pieces, err := b.target.Engine.Syntax.Split(text.Text)
	switch {
	case err != nil:
		b.reportLexing(text, err)
	case len(pieces) == 0 && !b.splits, !text.IsString():
		b.problems.Add(text.Pos, "expected a statement")
		return nil
	case len(pieces) > 1 && !b.splits:
		b.problems.Add(text.PosAt(pieces[1].Offset), "a second statement starts here").WithHint("give each statement a step of its own")
	}
	var texts []*spec.Node
	var cursor spec.Cursor
	for _, piece := range pieces {
		texts = append(texts, spec.NewText(piece.Text, cursor.Advance(text, piece.Offset)))
	}
	return texts
}

func (u *unit) reportLexing(source *spec.Node, err error) {
	pos := source.Pos
	if fault, ok := errors.AsType[*sqltext.Error](err); ok {
		pos = source.PosAt(fault.Offset)
	}
	u.problems.Add(pos, "%v", err)
}

func (b *stepBuilder) register(s *Statement) *Statement {
	s.Number = len(b.program.Statements)
	b.program.Statements = append(b.program.Statements, s)
	b.program.Tx.Writes = b.program.Tx.Writes || s.Effect.Writes && b.unreachable == 0
	return s
}

func label(text string) string {
	const longest = 400
	words := []rune(spec.Redact(strings.Join(strings.Fields(text), " ")))
	if len(words) > longest {
		return string(words[:longest]) + "..."
	}
	return string(words)
}

func (b *stepBuilder) statement(c eval.Context, source *spec.Node) *Statement {
	c.Note(source.Text)
	s := &Statement{Label: label(source.Text), Pos: source.Pos, Prepared: b.prepares && b.unreachable == 0 && !b.inBatch}
	template, err := b.target.Engine.Syntax.Parse(source.Text)
	if err != nil {
		b.reportLexing(source, err)
		return b.register(s)
	}
	s.Effect = template.Effect
	var cursor spec.Cursor
	var fixed []byte
	params, varies := 0, false
	for i, part := range template.Parts {
		p, end := piece{text: part.Text}, len(source.Text)
		if i+1 < len(template.Parts) {
			end = template.Parts[i+1].Offset
		}
		if part.Inline != nil {
			p.text, p.inline, p.quoting, varies, s.Prepared = source.Text[part.Offset:end], true, part.Inline.Quoting, true, false
			expression := spec.NewText(part.Inline.Expression, cursor.Advance(source, part.Offset+2))
			tracked(c, &p.uses, func(c eval.Context) { p.value = c.Compile(expression).Eval })
		} else if part.Reference != nil {
			params++
			p.text, p.spread, varies = source.Text[part.Offset:end], part.Reference.Spread, varies || part.Reference.Spread
			fixed = b.target.Engine.Syntax.AppendPlaceholder(fixed, params)
			tracked(c, &p.uses, func(c eval.Context) {
				p.value = b.reference(c, part.Reference, cursor.Advance(source, part.Offset)).Eval
			})
		}
		c.Uses.Results = append(c.Uses.Results, p.uses.Results...)
		fixed, s.pieces = append(fixed, part.Text...), append(s.pieces, p)
	}
	if !varies {
		s.Text = string(fixed)
	}
	for _, quoted := range template.QuotedNames {
		_, isVar := b.vars[quoted.Reference.Name]
		if _, declared := c.Scope.Find(quoted.Reference.Name); declared || isVar {
			b.problems.Warn(source.PosAt(quoted.Offset), "$%s is inside quotes, so it is sent as plain text", quoted.Reference.Name).
				WithHint("remove the quotes to bind it, or write ${%s} to put its value inside them", quoted.Reference.Name)
		}
	}
	return b.register(s)
}

var bindingTypes = map[string]value.Kind{
	"int": value.Int, "float": value.Float, "decimal": value.Decimal, "bool": value.Bool,
	"string": value.String, "bytes": value.Bytes, "time": value.Time,
}

func (b *stepBuilder) reference(c eval.Context, ref *sqltext.Reference, pos spec.Pos) eval.Expr {
	e, known := c.Lookup(ref.Name, pos)
	if !known {
		problem := b.problems.Add(pos, "$%s is not a param, a var, a generator or an earlier result", ref.Name)
		if _, err := strconv.Atoi(ref.Name); err == nil {
			problem.WithHint("$1, $2 and so on are the items of a params list")
		} else {
			problem.Suggest(ref.Name, c.Visible())
		}
		return eval.Invalid()
	}
	named, _ := c.Scope.Find(ref.Name)
	switch selector := ref.Selector; {
	case named.Result != nil && len(selector)+len(ref.Fields) == 0:
		b.problems.Add(pos, "%s is a result", ref.Name).WithHint("write $%s:COLUMN:TYPE or $%[1]s:row_count", ref.Name)
	case len(selector) == 0:
		for _, field := range ref.Fields {
			e = c.Field(e, field, pos)
		}
		return e
	case named.Result == nil || len(ref.Fields) > 0:
		b.problems.Add(pos, "%s is not a result, so it takes no :%s", ref.Name, selector[0]).WithHint("name an earlier step with result_name; a cast takes two colons")
	case len(selector) == 1 && (selector[0] == "row_count" || selector[0] == "last_insert_id"):
		return c.Field(e, selector[0], pos)
	case len(selector) != 2 || selector[0] == "0":
		b.problems.Add(pos, "a binding is $%s:COLUMN:TYPE or $%[1]s:row_count", ref.Name).WithHint("a column is its name, or its number from 1")
	default:
		kind, known := bindingTypes[strings.ToLower(selector[1])]
		if !known {
			b.problems.Add(pos, "unknown type %q", selector[1]).Suggest(selector[1], slices.Sorted(maps.Keys(bindingTypes)))
		}
		column := named.Result.Column(selector[0], pos).Eval
		return eval.Expr{Eval: func(f *eval.Frame) value.Value {
			converted, err := value.Convert(column(f), kind, &f.Arena)
			return f.Check(pos, converted, err)
		}}
	}
	return eval.Invalid()
}

// Bind appends the values of a statement whose Text is fixed.
func (s *Statement) Bind(f *eval.Frame, args []value.Value) []value.Value {
	for i := range s.pieces {
		if read := s.pieces[i].value; read != nil {
			args = append(args, read(f))
		}
	}
	return args
}

// Render appends the text and values of a statement whose Text is not fixed.
func (s *Statement) Render(f *eval.Frame, syntax sqltext.Syntax, text []byte, args []value.Value) ([]byte, []value.Value) {
	for i := range s.pieces {
		switch p := &s.pieces[i]; {
		case p.value == nil:
			text = append(text, p.text...)
		case p.inline:
			var err error
			text, err = syntax.AppendInline(text, p.value(f), p.quoting)
			f.Check(s.Pos, value.Value{}, err)
		case p.spread:
			items := f.List(s.Pos, p.value(f))
			if len(items) == 0 {
				f.Fail(s.Pos, "%s is empty, and SQL has no empty list; guard the step with when", p.text)
			}
			text, args = spread(syntax, text, args, items)
		default:
			args = append(args, p.value(f))
			text = syntax.AppendPlaceholder(text, len(args))
		}
	}
	return text, args
}

func spread(syntax sqltext.Syntax, text []byte, args, items []value.Value) ([]byte, []value.Value) {
	for i, item := range items {
		if i > 0 {
			text = append(text, ", "...)
		}
		if item.Kind() != value.Record && item.Kind() != value.List {
			args = append(args, item)
			text = syntax.AppendPlaceholder(text, len(args))
			continue
		}
		text = append(text, '(')
		for j, field := range item.Items() {
			if args = append(args, field); j > 0 {
				text = append(text, ", "...)
			}
			text = syntax.AppendPlaceholder(text, len(args))
		}
		text = append(text, ')')
	}
	return text, args
}
