package plan

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"loadstone/drivers"
	"loadstone/spec"
	"loadstone/spec/sqltext"
)

// Target is a database with its engine.
type Target struct {
	Name   string
	Engine *drivers.Engine
	Config drivers.Target
	// Fallback marks a target that neither the spec nor a flag gave a URL.
	Fallback bool
	declared spec.Target
}

// Open reads the password, if the URL has none, and checks the target's options.
func (t *Target) Open() (drivers.Connector, error) {
	config := t.Config
	if _, inURL := config.URL.Password(); !inURL && t.declared.PasswordEnv.Given() {
		password, set := os.LookupEnv(t.declared.PasswordEnv.Text)
		if !set {
			return nil, fmt.Errorf("%s: the environment variable that password_env names is not set", t.declared.PasswordEnv.Pos)
		}
		config.URL = config.URL.WithPassword(password)
	} else if !inURL && t.declared.PasswordFile.Given() {
		file, err := t.declared.PasswordFile.ReadNamed()
		if err != nil {
			return nil, fmt.Errorf("password_file: %w", err)
		}
		config.URL = config.URL.WithPassword(strings.TrimRight(file.Text, "\n"))
	}
	return t.Engine.Open(config)
}

// InitSQL lists the statements that each worker runs when it connects.
func (t *Target) InitSQL() (statements []string) {
	for _, statement := range t.declared.InitSQL {
		statements = append(statements, statement.Text)
	}
	return statements
}

// dialects is the whole chain.
func (t *Target) dialects() []string {
	return append(slices.Clone(t.Engine.Dialects), sqltext.DefaultDialect)
}

const defaultTargetName = "default"

// resolveTargets merges the spec's targets with the flags'. One that is declared without a URL, and
// is not given one, is another name for the default.
func (c *compiler) resolveTargets() {
	declared := slices.Clone(c.spec.Targets)
	place := func(name string) int {
		return slices.IndexFunc(declared, func(e spec.Entry[spec.Target]) bool { return e.Key.Text == name })
	}
	add := func(name string) {
		declared = append(declared, spec.Entry[spec.Target]{Key: spec.Text{Node: spec.NewText(name, spec.Pos{})}})
	}
	hasUnnamed := slices.ContainsFunc(c.options.Targets, func(a Assignment[string]) bool { return a.Name == "" })
	if len(declared) == 0 && (hasUnnamed || len(c.options.Targets) == 0) {
		add(defaultTargetName)
	}
	given := map[int]bool{}
	for _, flag := range c.options.Targets {
		if flag.Name != "" && place(flag.Name) < 0 {
			add(flag.Name)
			c.undeclaredTargets = append(c.undeclaredTargets, flag.Name)
		}
		i := max(place(flag.Name), 0)
		if given[i] {
			c.problems.Add(spec.Pos{}, "--target gives %q two URLs", declared[i].Key.Text).WithHint("name each one: --target NAME=URL")
		}
		given[i], declared[i].Value.URL = true, spec.Text{Node: spec.NewText(flag.Value, spec.Pos{})}
	}
	for i, entry := range declared {
		if i > 0 && !entry.Value.URL.Given() {
			c.targets[entry.Key.Text] = c.defaultTarget
			continue
		}
		if c.targets[entry.Key.Text] = c.target(entry.Key.Text, entry.Value); i == 0 {
			c.defaultTarget = c.targets[entry.Key.Text]
		}
	}
}

func (c *compiler) target(name string, declared spec.Target) *Target {
	t := &Target{Name: name, declared: declared, Fallback: !declared.URL.Given(), Engine: &drivers.Engine{Syntax: sqltext.Postgres}}
	t.Config.NoPrepare, t.Config.DefaultsFile = c.options.NoPrepare, c.options.DefaultsFile
	for _, setting := range declared.Settings {
		t.Config.Settings = append(t.Config.Settings, drivers.Setting{Name: setting.Key.Text, Value: setting.Value.Data()})
	}
	// The line is not shown: in a malformed URL, a password could be anywhere.
	var pos spec.Pos
	where := "target " + name
	if declared.URL.Given() && declared.URL.Pos.File != nil {
		where = declared.URL.Pos.String() + ": " + where
	}
	url, err := drivers.ParseURL(declared.URL.Or(c.options.FallbackTarget))
	if t.Config.URL = url; err != nil {
		c.problems.Add(pos, "%s: %v", where, err)
		return t
	}
	var schemes []string
	for _, engine := range c.options.Engines {
		if schemes = append(schemes, engine.Name); engine.Name == url.Scheme || slices.Contains(engine.Aliases, url.Scheme) {
			t.Engine = engine
			return t
		}
	}
	c.problems.Add(pos, "%s: unknown scheme %q", where, url.Scheme).Suggest(url.Scheme, schemes)
	return t
}

// targetNamed returns the fallback for an absent name.
func (c *compiler) targetNamed(name spec.Text, fallback *Target, selected bool) *Target {
	if !name.Given() {
		return fallback
	}
	c.undeclaredTargets = slices.DeleteFunc(c.undeclaredTargets, func(n string) bool { return n == name.Text })
	if t, known := c.targets[name.Text]; known {
		return t
	}
	if selected && !c.options.EveryPhase {
		c.problems.Add(name.Pos, "unknown target %q", name.Text).WithHint("declare it under targets, or give --target %s=URL", name.Text)
	}
	return fallback
}
