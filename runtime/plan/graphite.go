package plan

import (
	"cmp"
	"net"
	"strings"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Graphite says where statistics go.
type Graphite struct {
	Address  string
	Prefix   string
	Interval time.Duration
	// SqloadNames names an error's series by its text.
	SqloadNames bool
}

func (c *compiler) compileGraphite() *Graphite {
	source, u := cmp.Or(c.spec.Graphite, &spec.Graphite{}), c.newPass("", c.vars, false).newUnit(c.defaultTarget)
	undotted := strings.NewReplacer(".", "_").Replace
	g := &Graphite{
		Prefix:   "loadstone." + undotted(c.spec.Name.Text) + "." + undotted(c.options.Host),
		Interval: u.duration(source.Interval, 10*time.Second), SqloadNames: source.Naming.Or("") == "sqload",
	}
	if g.Interval < time.Second {
		c.problems.Add(source.Interval.Pos, "Graphite keeps at most one point a second, so the interval must be at least 1s")
	}
	if source.Prefix.Given() {
		context := u.context("graphite")
		u.predefine(context, "host", eval.Constant(value.OfString(undotted(c.options.Host))))
		u.predefine(context, "seed", eval.Constant(value.OfInt(int64(c.options.Seed))))
		g.Prefix = u.fixedText(context, source.Prefix)
	}
	address := cmp.Or(c.options.Graphite, source.Address.Or(""))
	if address == "" {
		return nil
	}
	host, port := drivers.HostAndPort(address)
	if strings.Count(address, ":") > 1 && !strings.HasPrefix(address, "[") {
		host, port = address, "" // a bare IPv6 address
	}
	if _, err := net.LookupPort("tcp", cmp.Or(port, "2003")); err != nil || strings.Contains(address, "/") {
		c.problems.Add(spec.Pos{}, "Graphite's address is HOST:PORT, not %q", address)
	}
	g.Address = net.JoinHostPort(host, cmp.Or(port, "2003"))
	return g
}
