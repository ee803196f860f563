package drivers

import (
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// URL locates a database. However it is printed, it hides the password.
type URL struct {
	Scheme string
	User   string
	// Hosts are as written, each with its port if it has one.
	Hosts []string
	// Path is a database's name, or a file's path.
	Path    string
	Options map[string]string
	// A function, so that not even a dump of the struct shows the password.
	password func() string
	slashes  bool
}

var (
	schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+-]*):`)
	hostPattern  = regexp.MustCompile(`^(\[[^\]]+\]|[^:\[\]@\s]*)(:\d{1,5})?$`)
	// optionsStart matches up to the first option of a URL whose credentials are plain or absent.
	optionsStart = regexp.MustCompile(`^([^@/?]*@)?(\[[^\]]+\]|[^:@/?]*)(:\d+)?(,[^@/?]*)?(/[^?@]*)?\?[\w.-]+=`)
)

// ParseURL reads a target's URL. It accepts several hosts, and a password typed without escapes.
// Its errors never quote the text.
func ParseURL(text string) (URL, error) {
	text = strings.TrimSpace(text)
	scheme := schemePrefix.FindString(text)
	if scheme == "" {
		return URL{}, errors.New("a target is a URL such as postgres://user@host/database or sqlite:file.db")
	}
	u := URL{Scheme: strings.ToLower(strings.TrimSuffix(scheme, ":")), Options: map[string]string{}}
	rest, hasHosts := strings.CutPrefix(text[len(scheme):], "//")
	if u.slashes = hasHosts; hasHosts {
		rest = u.cutCredentials(rest)
	}
	rest, query, _ := strings.Cut(rest, "?")
	u.parseOptions(query)
	if !hasHosts {
		if before, _, found := strings.Cut(rest, "@"); found && strings.Contains(before, ":") || strings.Contains(rest, "@tcp(") {
			return URL{}, errors.New("a URL with a user starts with two slashes, as in mysql://user:password@host/database")
		}
		u.Path = rest
		return u, nil
	}
	hosts, path, _ := strings.Cut(rest, "/")
	u.Path = unescape(path)
	for host := range strings.SplitSeq(hosts, ",") {
		if !hostPattern.MatchString(host) {
			return URL{}, errors.New("the URL's host is not valid: write user:password@host:port, with an IPv6 address in [ ]")
		}
		if hosts != "" {
			u.Hosts = append(u.Hosts, unescape(host))
		}
	}
	return u, nil
}

func (u *URL) cutCredentials(rest string) string {
	end := len(rest)
	if plain := optionsStart.FindString(rest); plain != "" {
		end = len(plain) // an @ after this belongs to an option
	}
	at := strings.LastIndex(rest[:end], "@")
	if at < 0 {
		return rest
	}
	user, password, hasPassword := strings.Cut(rest[:at], ":")
	if u.User = unescape(user); hasPassword {
		*u = u.WithPassword(unescape(password))
	}
	return rest[at+1:]
}

func (u *URL) parseOptions(query string) {
	for option := range strings.SplitSeq(query, "&") {
		switch name, setting, _ := strings.Cut(option, "="); strings.ToLower(name) {
		case "":
		case "password":
			*u = u.WithPassword(unescape(setting))
		case "user":
			u.User = unescape(setting)
		default:
			u.Options[unescape(name)] = unescape(setting)
		}
	}
}

// unescape leaves text alone when its % signs are not escapes.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// WithPassword returns the URL with another password.
func (u URL) WithPassword(password string) URL {
	u.password = func() string { return password }
	return u
}

// Password returns the password, if the URL has one.
func (u URL) Password() (string, bool) {
	if u.password == nil {
		return "", false
	}
	return u.password(), true
}

// FilePath reads the URL as a file's path, which may follow two slashes.
func (u URL) FilePath() string {
	switch {
	case !u.slashes:
		return u.Path
	case u.Path == "":
		return strings.Join(u.Hosts, ",")
	}
	return strings.Join(u.Hosts, ",") + "/" + u.Path
}

// HostAndPort splits one of Hosts. The port may be empty.
func HostAndPort(host string) (name, port string) {
	if colon := strings.LastIndex(host, ":"); colon > strings.LastIndex(host, "]") {
		host, port = host[:colon], host[colon+1:]
	}
	return strings.Trim(host, "[]"), port
}

var secretOption = regexp.MustCompile(`(?i)(pass(word|wd)?|pwd|secret|token)$`)

func (u URL) String() string {
	text := u.Scheme + ":"
	if u.slashes {
		text += "//" + u.User
		if u.password != nil {
			text += ":xxxxx"
		}
		if u.User != "" || u.password != nil {
			text += "@"
		}
		text += strings.Join(u.Hosts, ",") + "/"
	}
	text += u.Path
	separator := "?"
	for _, name := range slices.Sorted(maps.Keys(u.Options)) {
		setting := u.Options[name]
		if secretOption.MatchString(name) {
			setting = "xxxxx"
		}
		text, separator = text+separator+name+"="+setting, "&"
	}
	return text
}
