package spec

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"loadstone/spec/value"
)

// Shape tells scalars, lists and maps apart.
type Shape uint8

// The shapes of a Node.
const (
	Scalar Shape = iota
	List
	Map
)

func (s Shape) String() string { return [...]string{"a single value", "a list", "a map"}[s] }

// Node is a piece of YAML with aliases and merges resolved.
type Node struct {
	Pos   Pos
	Shape Shape
	// Text is a scalar as written, and Literal is what YAML makes of it.
	Text    string
	Literal value.Value
	Items   []*Node
	Pairs   []Pair
	// textPos is where Text starts, past any quote or block header.
	textPos Pos
}

// Pair is one key of a map, with its value.
type Pair struct{ Key, Value *Node }

// NewText makes a scalar that holds text found at pos.
func NewText(text string, pos Pos) *Node {
	return &Node{Pos: pos, Text: text, Literal: value.OfString(text), textPos: pos}
}

// Given reports whether the key was written.
func (n *Node) Given() bool { return n != nil }

// IsString reports whether n is a scalar that YAML reads as text.
func (n *Node) IsString() bool {
	return n != nil && n.Shape == Scalar && n.Literal.Kind() == value.String
}

func (n *Node) isNull() bool { return n.Shape == Scalar && n.Literal.IsNull() }

// Or returns a scalar's text, or the fallback if it is absent.
func (n *Node) Or(fallback string) string {
	if n == nil {
		return fallback
	}
	return n.Text
}

// Word folds the ways in which people type one of the language's own words.
func Word(text string) string {
	return strings.ToLower(strings.NewReplacer(" ", "_", "-", "_").Replace(text))
}

// Get returns the value of one of the language's own keys, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, pair := range n.Pairs {
		if Word(pair.Key.Text) == key {
			return pair.Value
		}
	}
	return nil
}

// Data returns the node as a literal value.
func (n *Node) Data() value.Value {
	var fields value.Fields
	for _, item := range n.Items {
		fields.Values = append(fields.Values, item.Data())
	}
	for _, pair := range n.Pairs {
		fields.Names, fields.Values = append(fields.Names, pair.Key.Text), append(fields.Values, pair.Value.Data())
	}
	switch n.Shape {
	case List:
		return value.OfList(fields.Values)
	case Map:
		return value.OfRecord(&fields)
	}
	return n.Literal
}

// PosAt finds a byte offset of Text in the source.
func (n *Node) PosAt(offset int) Pos { return new(Cursor).Advance(n, offset) }

// Cursor finds rising offsets of one node's Text in a single pass over the source.
type Cursor struct {
	offset int
	pos    Pos
	line   []rune
}

// Advance is PosAt. YAML folds lines and drops escapes, so it looks in the source for each
// visible character in turn.
func (c *Cursor) Advance(n *Node, offset int) Pos {
	if n.textPos.File == nil || n.textPos.Line == 0 {
		return n.Pos
	}
	if c.pos.File == nil {
		c.pos, c.line = n.textPos, n.textPos.File.line(n.textPos.Line)
	}
	for c.offset < len(n.Text) {
		want, size := utf8.DecodeRuneInString(n.Text[c.offset:])
		if !unicode.IsSpace(want) {
			for c.pos.Column > len(c.line) || c.line[c.pos.Column-1] != want {
				if c.pos.Column++; c.pos.Column <= len(c.line) {
					continue
				}
				if c.pos.Line++; c.pos.Line > len(c.pos.File.lines) {
					return n.Pos
				}
				c.line, c.pos.Column = c.pos.File.line(c.pos.Line), 1
			}
			if c.offset >= offset {
				return c.pos
			}
			c.pos.Column++
		}
		c.offset += size
	}
	return n.Pos
}

// Slice returns the part of a scalar's text that starts at offset, with its position.
func (n *Node) Slice(offset int, text string) *Node { return NewText(text, n.PosAt(offset)) }
