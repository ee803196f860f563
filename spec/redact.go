package spec

import (
	"regexp"

	"loadstone/spec/value"
)

const hidden = "xxxxx"

var secrets = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	// The password of a URL, which people do not always escape. One with a space in it is told from
	// a port by its first character.
	{regexp.MustCompile(`(:/+[^\s:/@]*:)(?:\S*|[^\s\d][^\n@]*)@`), "${1}" + hidden + "@"},
	// A DSN in the Go MySQL driver's form.
	{regexp.MustCompile(`(\w:)\S+@(tcp|unix)\(`), "${1}" + hidden + "@${2}("},
	// SQL that sets a password.
	{regexp.MustCompile(`(?i)\b((?:password|identified(?:\s+with\s+\w+)?\s+by)\s*\(?\s*)'(?:[^']|'')*'`), "${1}'" + hidden + "'"},
	// A URL option, a flag or a --set.
	{regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret)=)('[^']*'|"[^"]*"|[^\s&$?][^\s&]*)`), "${1}" + hidden},
	// A YAML key with a scalar, other than a function's call.
	{regexp.MustCompile(`(?im)((?:^|[{,])[ \t-]*"?\w*(?:password|passwd|pwd|secret)"?:[ \t]+)('[^'\n]*'|"[^"\n]*"|[^\s{\[\w][^\n]*|\w+(?:[^\w(\n][^\n]*|$))`), "${1}" + hidden},
}

// Redact hides passwords in text that is about to be printed or stored.
func Redact(text string) string {
	for _, secret := range secrets {
		text = secret.pattern.ReplaceAllString(text, secret.replacement)
	}
	return text
}

var secretName = regexp.MustCompile(`(?i)(password|passwd|pwd|secret)$`)

// RedactValue is Redact for a var or setting, whose name may mark it as a password.
func RedactValue(name string, v value.Value) value.Value {
	switch {
	case secretName.MatchString(name):
		return value.OfString(hidden)
	case v.Kind() == value.String:
		return value.OfString(Redact(v.Text()))
	}
	v = v.Clone()
	for i, item := range v.Items() {
		if name = ""; v.Kind() == value.Record {
			name = v.Names()[i]
		}
		v.Items()[i] = RedactValue(name, item)
	}
	return v
}
