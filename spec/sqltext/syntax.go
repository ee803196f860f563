// Package sqltext knows just enough of each SQL dialect to tell code from strings, comments and
// quoted names. With that it finds placeholders, splits scripts, and quotes values and names.
package sqltext

// Syntax lists the lexical habits of a dialect.
type Syntax struct {
	// BackslashEscapes: a backslash escapes the next character of any string.
	BackslashEscapes bool
	// EscapeStrings: a backslash does so in a string written E'...'.
	EscapeStrings bool
	// DoubleQuotedStrings: "..." is a string, not a name.
	DoubleQuotedStrings bool
	// HashComments: # starts a comment, and -- does so only before white space.
	HashComments   bool
	SlashComments  bool
	NestedComments bool
	DollarQuotes   bool
	BacktickNames  bool
	BracketNames   bool
	// NumberedParams: the server wants $1, $2 rather than ?, ?.
	NumberedParams bool
	// FoldsNames: an unquoted name means its lower-case form.
	FoldsNames bool
	// Arrays: a list is an array, '{1,2}', and bytes are '\x01'. Otherwise they are JSON and x'01'.
	Arrays bool
	// ZonedTimes: a time literal may state its zone.
	ZonedTimes bool
	// CQLLiterals: bytes are 0x01, and a time has at most milliseconds.
	CQLLiterals bool
}

// The syntaxes of the families of servers.
var (
	Postgres = Syntax{
		EscapeStrings: true, NestedComments: true, DollarQuotes: true,
		NumberedParams: true, FoldsNames: true, Arrays: true, ZonedTimes: true,
	}
	MySQL  = Syntax{BackslashEscapes: true, DoubleQuotedStrings: true, HashComments: true, BacktickNames: true}
	CQL    = Syntax{SlashComments: true, DollarQuotes: true, FoldsNames: true, ZonedTimes: true, CQLLiterals: true}
	SQLite = Syntax{BacktickNames: true, BracketNames: true}
)

// DefaultDialect ends every dialect chain.
const DefaultDialect = "default"

// Dialects lists the keys that a statement map may have.
var Dialects = []string{
	DefaultDialect, "postgres", "cockroach", "mysql", "mariadb", "tidb", "doris", "dbtrail",
	"duckdb", "sqlite", "cassandra", "sparql",
}
