package mysql

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxIncludeDepth is the mysql client's own limit.
const maxIncludeDepth = 10

var clientGroups = []string{"client", "client-server", "client-mariadb", "mysql", "loadstone"}

func optionName(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"), "loose-")
}

// readOptionFile adds the client options of a my.cnf to options. An INI library would not do:
// they cut a quoted password at # or ;. Errors give no line's text, which could be a password.
func readOptionFile(path string, options map[string]string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: !include goes more than %d files deep", path, maxIncludeDepth)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	group := ""
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '!':
			if err := include(line, filepath.Dir(path), options, depth); err != nil {
				return err
			}
		case line[0] == '[':
			group, _, _ = strings.Cut(line[1:], "]")
		case group == "":
			return fmt.Errorf("%s:%d: an option comes before any group; put [client] above it", path, i+1)
		case slices.Contains(clientGroups, optionName(group)):
			name, setting, _ := strings.Cut(withoutComment(line), "=")
			options[optionName(name)] = unquote(strings.TrimSpace(setting))
		}
	}
	return nil
}

func include(line, folder string, options map[string]string, depth int) error {
	directive := strings.Fields(line)[0]
	path := strings.TrimSpace(line[len(directive):])
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if directive != "!includedir" {
		return readOptionFile(path, options, depth+1)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && filepath.Ext(entry.Name()) == ".cnf" {
			err = readOptionFile(filepath.Join(path, entry.Name()), options, depth+1)
		}
	}
	return err
}

func withoutComment(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != 0:
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#':
			return line[:i]
		}
	}
	return line
}

var optionEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`)

func unquote(setting string) string {
	if last := len(setting) - 1; last > 0 && (setting[0] == '"' || setting[0] == '\'') && setting[last] == setting[0] {
		setting = setting[1:last]
	}
	return optionEscapes.Replace(setting)
}
