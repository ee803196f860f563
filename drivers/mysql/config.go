package mysql

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"loadstone/drivers"
	"loadstone/drivers/socket"
)

// urlOptions are the mysql client's own option names, and go-sql-driver's tls.
var urlOptions = []string{"socket", "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "tls", "connect-timeout", "enable-cleartext-plugin"}

// clientOptions gathers options as the mysql client does: the environment, then the option file,
// then the URL, each overriding the last.
func clientOptions(target drivers.Target) (map[string]string, error) {
	options := map[string]string{
		"host": os.Getenv("MYSQL_HOST"), "port": os.Getenv("MYSQL_TCP_PORT"),
		"socket": os.Getenv("MYSQL_UNIX_PORT"), "password": os.Getenv("MYSQL_PWD"),
	}
	file := target.DefaultsFile
	if home, err := os.UserHomeDir(); file == "" && err == nil {
		file = filepath.Join(home, ".my.cnf")
	}
	if err := readOptionFile(file, options, 0); err != nil && (target.DefaultsFile != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	if len(target.URL.Hosts) > 0 {
		delete(options, "socket") // a host in the URL means TCP, even localhost
	}
	for name, setting := range target.URL.Options {
		if name = strings.Replace(optionName(name), "sslmode", "ssl-mode", 1); !slices.Contains(urlOptions, name) {
			return nil, fmt.Errorf("unknown URL option %q; the options are %s, and server settings go in the target's settings", name, strings.Join(urlOptions, ", "))
		}
		options[name] = setting
	}
	if password, given := target.URL.Password(); given {
		options["password"] = password
	}
	return options, nil
}

func configure(target drivers.Target, f flavor) ([]*mysql.Config, error) {
	options, err := clientOptions(target)
	if err != nil {
		return nil, err
	}
	base := mysql.NewConfig()
	base.User, base.Passwd = cmp.Or(target.URL.User, options["user"]), options["password"]
	if current, err := user.Current(); base.User == "" && err == nil {
		base.User = current.Username
	}
	if !strings.Contains(base.User, "@") {
		base.User += f.userSuffix
	}
	base.DBName = cmp.Or(target.URL.Path, options["database"])
	base.Logger = &mysql.NopLogger{}
	base.ClientFoundRows = true // count rows matched, as other servers do
	base.InterpolateParams = true
	base.AllowCleartextPasswords = isOn(options, "enable-cleartext-plugin")
	if err := base.Apply(mysql.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	if base.Timeout = socket.ConnectTimeout; options["connect-timeout"] != "" {
		if base.Timeout, err = time.ParseDuration(strings.TrimSuffix(options["connect-timeout"], "s") + "s"); err != nil || base.Timeout <= 0 {
			return nil, errors.New("connect-timeout takes a number of seconds")
		}
	}
	hosts := target.URL.Hosts
	_, socketInURL := target.URL.Options["socket"]
	if socketInURL || options["socket"] != "" && cmp.Or(options["host"], "localhost") == "localhost" {
		hosts = []string{options["socket"]}
	} else if len(hosts) == 0 {
		hosts = []string{"[" + cmp.Or(options["host"], "localhost") + "]"}
	}
	var configs []*mysql.Config
	for _, host := range hosts {
		config := base.Clone()
		name, port := drivers.HostAndPort(host)
		name = cmp.Or(name, options["host"], "localhost")
		config.Net, config.Addr = "tcp", net.JoinHostPort(name, cmp.Or(port, options["port"], f.port))
		if strings.Contains(host, "/") || host == options["socket"] {
			config.Net, config.Addr = "unix", host
		}
		if err := configureTLS(config, name, options); err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	return configs, nil
}

func isOn(options map[string]string, name string) bool {
	setting, given := options[name]
	return given && !slices.Contains([]string{"0", "off", "false"}, strings.ToLower(setting))
}

func sslMode(options map[string]string) string {
	fromLibrary := map[string]string{"true": "verify-identity", "false": "disabled", "skip-verify": "required"}
	_, mentionsSSL := options["ssl"]
	switch {
	case options["tls"] != "":
		return cmp.Or(fromLibrary[options["tls"]], options["tls"])
	case options["ssl-mode"] != "":
		return optionName(options["ssl-mode"])
	case isOn(options, "skip-ssl"), mentionsSSL && !isOn(options, "ssl"):
		return "disabled"
	case isOn(options, "ssl-verify-server-cert"):
		return "verify-identity"
	case options["ssl-ca"] != "":
		return "verify-ca"
	case mentionsSSL:
		return "required"
	}
	return "preferred"
}

func configureTLS(config *mysql.Config, host string, options map[string]string) (err error) {
	checks := map[string]drivers.TLSCheck{
		"preferred": drivers.CheckNothing, "required": drivers.CheckNothing,
		"verify-ca": drivers.CheckAuthority, "verify-identity": drivers.CheckHost,
	}
	mode := sslMode(options)
	check, known := checks[mode]
	if mode == "disabled" || mode == "preferred" && config.Net == "unix" {
		return nil
	} else if !known {
		return fmt.Errorf("ssl-mode takes DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, not %q", mode)
	}
	var secured *tls.Config
	secured, err = drivers.TLSConfig(check, host, options["ssl-ca"], options["ssl-cert"], options["ssl-key"])
	config.TLS, config.AllowFallbackToPlaintext = secured, mode == "preferred"
	return err
}
