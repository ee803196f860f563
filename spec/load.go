package spec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what one spec may read.
const (
	maxFileBytes    = 4 << 20
	maxIncludeDepth = 20
	maxIncludes     = 200
)

// BuiltinFolder holds the built-in specs, as NAME.yaml, in the file system that Load is given.
// Those in other folders are named with theirs, as in schemas/tpcc.
const BuiltinFolder = "workloads"

// Load reads a spec from a file, or from builtins by name, and merges in what it includes.
// Its error is a *Problems.
func Load(nameOrPath string, builtins fs.FS) (*Spec, error) {
	l := &loader{builtins: builtins, problems: &Problems{}}
	file := l.open(NewText(nameOrPath, Pos{}), true)
	if file == nil {
		return nil, l.problems
	}
	return l.decode(file)
}

// Parse is Load for text that is already in memory.
func Parse(name, text string, builtins fs.FS) (*Spec, error) {
	l := &loader{builtins: builtins, problems: &Problems{}}
	return l.decode(newFile(name, text))
}

// ParseData reads YAML that was typed on the command line.
func ParseData(origin, text string) (*Node, error) {
	problems := &Problems{}
	node := parseYAML(newFile(origin, text), problems)
	if node == nil || node.Shape == Map && !strings.HasPrefix(text, "{") {
		node = NewText(text, Pos{})
	}
	return node, problems.Err()
}

// BuiltinNames lists the specs in builtins.
func BuiltinNames(builtins fs.FS) []string {
	names, _ := fs.Glob(builtins, BuiltinFolder+"/*.yaml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

type loader struct {
	builtins fs.FS
	problems *Problems
	reading  []string
	includes int
}

func (l *loader) decode(file *File) (*Spec, error) { return l.decodeTree(l.read(file), file) }

func (l *loader) decodeTree(root *Node, file *File) (*Spec, error) {
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	s := &Spec{Source: file}
	d := &decoder{problems: l.problems, fields: map[reflect.Type][]field{}}
	d.decode(root, reflect.ValueOf(s).Elem(), "a spec")
	s.Dialects = d.dialects
	if !s.Name.Given() {
		s.Name = Text{NewText(strings.TrimSuffix(filepath.Base(file.Name), filepath.Ext(file.Name)), root.Pos)}
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// open finds a spec. On the command line a file wins over a built-in of its name; in an include
// the built-in wins, so that a spec means the same in every folder.
func (l *loader) open(name *Node, fileFirst bool) *File {
	names := BuiltinNames(l.builtins)
	info, err := os.Stat(name.Text)
	var file *File
	builtin := strings.ToLower(name.Text) + ".yaml"
	if !strings.Contains(builtin, "/") {
		builtin = path.Join(BuiltinFolder, builtin)
	}
	if _, missing := fs.Stat(l.builtins, builtin); missing == nil && (!fileFirst || err != nil || info.IsDir()) {
		file, err = readFile(l.builtins, builtin)
	} else {
		file, err = name.Pos.File.open(name.Text)
	}
	if errors.Is(err, fs.ErrNotExist) {
		l.problems.Add(name.Pos, "%q is neither a file nor a built-in spec", name.Text).Suggest(name.Text, names)
	} else if err != nil {
		l.problems.Add(name.Pos, "%v", err)
	}
	return file
}

func (l *loader) read(file *File) *Node {
	root := parseYAML(file, l.problems)
	switch {
	case root == nil && l.problems.Err() == nil:
		l.problems.Add(Pos{File: file}, "the file is empty")
		return nil
	case root == nil:
		return nil
	case root.Shape != Map:
		l.problems.Add(root.Pos, "a spec is a map with keys such as workloads, not %s", root.Shape)
		return nil
	}
	return l.withIncludes(root, file)
}

func (l *loader) withIncludes(root *Node, file *File) *Node {
	l.reading = append(l.reading, file.Name)
	defer func() { l.reading = l.reading[:len(l.reading)-1] }()
	base := &Node{Shape: Map}
	for _, name := range itemsOf(root.Get("include")) {
		if l.includes++; l.includes > maxIncludes || len(l.reading) > maxIncludeDepth {
			l.problems.Add(name.Pos, "includes pass the limit of %d files or %d levels", maxIncludes, maxIncludeDepth)
			break
		}
		if included := l.open(name, false); included == nil {
			continue
		} else if slices.Contains(l.reading, included.Name) {
			l.problems.Add(name.Pos, "%s includes itself, through %s", included.Name, strings.Join(l.reading, " and "))
		} else if node := l.read(included); node != nil {
			base = overlay(base, inheritable(node))
		}
	}
	return overlay(base, root)
}

// Locate resolves a path that is written in this file.
func (f *File) Locate(name string) string {
	if f == nil || filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(f.Name), name)
}

func (f *File) open(name string) (*File, error) {
	if f != nil && f.builtins != nil {
		return readFile(f.builtins, path.Join(path.Dir(f.Name), name))
	}
	return readFile(nil, f.Locate(name))
}

// ReadNamed reads the text file whose path t gives, relative to the file that t is in.
func (t Text) ReadNamed() (*Node, error) {
	file, err := t.Pos.File.open(t.Text)
	if err != nil {
		return nil, err
	}
	return NewText(file.Text, Pos{file, 1, 1}), nil
}

// ReadText reads a text file from disk, in UTF-8 or as its byte order mark says.
func ReadText(name string) (string, error) {
	file, err := readFile(nil, name)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

func readFile(builtins fs.FS, name string) (*File, error) {
	open := func(name string) (fs.File, error) { return os.Open(name) }
	if builtins != nil {
		open = builtins.Open
	}
	source, err := open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", name, maxFileBytes>>20)
	}
	file := newFile(name, string(text))
	file.builtins = builtins
	return file, nil
}
