package drivers

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://u:secret@h:5/db?sslmode=disable":     `u "secret" [h:5] db map[sslmode:disable]`,
		"mysql://u:s@c/r?e#t:%@h/db":                     `u "s@c/r?e#t:%" [h] db map[]`,
		"mysql://u:secret%40x@a:1,[::1]:2,b/db":          `u "secret@x" [a:1 [::1]:2 b] db map[]`,
		"postgres://h/db?password=secret@x&user=me@y":    `me@y "secret@x" [h] db map[]`,
		"postgres://u@[fe80::1%25eth0]:5/db":             `u "" [[fe80::1%eth0]:5] db map[]`,
		"POSTGRES:///db?host=/run/pg&sslpassword=secret": ` "" [] db map[host:/run/pg sslpassword:secret]`,
		"postgres://u:12/secret@h/db":                    `u "12/secret" [h] db map[]`,
		"sqlite:dir/a b.db":                              ` "" [] dir/a b.db map[]`,
	} {
		u, err := ParseURL(text)
		password, _ := u.Password()
		if got := fmt.Sprintf("%s %q %v %s %v", u.User, password, u.Hosts, u.Path, u.Options); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
		if shown := fmt.Sprintf("%s %v %+v", u, &u, Target{URL: u}); strings.Contains(shown, "secret") {
			t.Errorf("the password shows in %s", shown)
		}
	}
	for _, text := range []string{"secret", "postgres://u:secret/db", "mysql:u:secret@h/db", "u:secret@tcp(h)/db", "postgres://::1/secret"} {
		if _, err := ParseURL(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
