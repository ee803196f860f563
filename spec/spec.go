// Package spec reads workload specs. It checks their shape and keeps the source position of every
// value, so that later checks can point at the text. It gives nothing a meaning: runtime/plan does.
//
// The types in this file are the language. Their tags drive both the decoder and the JSON Schema:
// key is the YAML key, doc describes it, words lists its allowed values, kinds limits it to some
// workload kinds, optional names one for which it is not required, and the options required and short (the field that a bare scalar fills) follow
// the key after a comma.
package spec

// Text is a scalar taken as written. Like the types below, it holds a nil Node when absent.
type Text struct{ *Node }

// Formula is a literal or an expression.
type Formula struct{ *Node }

// Data is any YAML, taken literally.
type Data struct{ *Node }

// Value is a literal, an expression, a generator's name or an inline generator.
type Value struct{ *Node }

// Statement is SQL text, or a map of it by dialect.
type Statement struct{ *Node }

// Entry is one pair of a map whose keys the user chooses. A slice of entries keeps written order.
type Entry[T any] struct {
	Key   Text
	Value T
}

// Params is a map of values. A list is read as a map with the keys 1, 2 and so on.
type Params []Entry[Value]

// Spec is a whole spec, with its includes merged in.
type Spec struct {
	Pos         Pos
	Name        Text              `key:"name" doc:"The name shown in reports."`
	Description Text              `key:"description" doc:"What the spec does."`
	Include     []Text            `key:"include" doc:"Built-in names, or paths relative to this file."`
	Vars        []Entry[Data]     `key:"vars" doc:"Literal data, changed with --set."`
	Functions   []Entry[Function] `key:"functions" doc:"Named expressions."`
	Random      Text              `key:"random" words:"native sqload" doc:"sqload makes its generator types give exactly the values that it gave."`
	Targets     []Entry[Target]   `key:"targets" doc:"Databases by name. The first is the default."`
	Generators  []Entry[Value]    `key:"generators" doc:"Named generators."`
	Workloads   []Workload        `key:"workloads" doc:"The work that phases run."`
	Phases      []Phase           `key:"phases" doc:"What runs, in order."`
	Metrics     []Entry[Formula]  `key:"metrics" doc:"Figures computed from the results."`
	Thresholds  []Formula         `key:"thresholds" doc:"Expressions that must hold for the run to pass."`
	Graphite    *Graphite         `key:"graphite" doc:"Where to send statistics as the run goes."`

	// Source is the text of the top file.
	Source *File
	// Dialects lists those that its statement maps name.
	Dialects []string
}

// Graphite is a carbon listener.
type Graphite struct {
	Address  Text    `key:"address,short" doc:"HOST:PORT."`
	Prefix   Text    `key:"prefix" doc:"What each path starts with. It may hold ${...} over vars, host and seed."`
	Interval Formula `key:"interval" doc:"The time between flushes."`
	Naming   Text    `key:"naming" words:"native sqload" doc:"sqload names an error's series by its text, not its class."`
}

// Function is a named expression.
type Function struct {
	Args  []Text  `key:"args" doc:"The names of its arguments."`
	Value Formula `key:"value,required,short" doc:"The expression."`
}

// Target is a database to connect to.
type Target struct {
	URL          Text          `key:"url,short" doc:"Where it is, such as postgres://user@host/db."`
	PasswordEnv  Text          `key:"password_env" doc:"The environment variable that holds the password."`
	PasswordFile Text          `key:"password_file" doc:"The file that holds the password."`
	InitSQL      []Text        `key:"init_sql" doc:"Statements that each worker runs when it connects."`
	Settings     []Entry[Data] `key:"settings" doc:"Server settings for each connection."`
}

// Pacing says how hard and how long a workload runs.
type Pacing struct {
	Concurrency    Formula    `key:"concurrency" kinds:"transaction query mix populate" doc:"Workers, each with its own connection."`
	Interval       Formula    `key:"interval" kinds:"transaction query mix heartbeat" doc:"A pause before each execution."`
	Rate           []RateStep `key:"rate" kinds:"transaction query mix" doc:"Executions a second over all workers, or a ramp."`
	Arrivals       Text       `key:"arrivals" kinds:"transaction query mix" words:"uniform poisson" doc:"How a rate is spaced."`
	MaxLag         Formula    `key:"max_lag" kinds:"transaction query mix" doc:"Under a rate, a later start is not sent."`
	Iterations     Formula    `key:"iterations" kinds:"transaction query mix heartbeat" doc:"Stop after this many measured executions."`
	FirstIndex     Formula    `key:"first_index" kinds:"transaction query mix" doc:"Where the index starts."`
	RolloverThresh Formula    `key:"rollover_thresh" kinds:"transaction query mix" doc:"The index at which to stop or repeat."`
	Repeat         Formula    `key:"repeat" kinds:"transaction query mix" doc:"Start again at rollover_thresh."`
	Timeout        Formula    `key:"timeout" doc:"The limit for one execution, with its retries."`
}

// RateStep is a steady rate, or one leg of a ramp.
type RateStep struct {
	Pos  Pos
	To   Formula `key:"to,required,short" doc:"The rate to reach."`
	Over Formula `key:"over" doc:"How long it takes to get there."`
}

// Rows describes generated rows, for a populate or a load step.
type Rows struct {
	Table   Text           `key:"table,required" kinds:"populate heartbeat" optional:"heartbeat" doc:"The table to fill, or to keep a heartbeat in."`
	Count   Value          `key:"rows,required" kinds:"populate" doc:"How many rows; with a parent, how many for each of its rows."`
	Let     []Entry[Value] `key:"let" kinds:"populate" doc:"Values that columns use but that are not stored."`
	Columns []Entry[Value] `key:"columns,required" kinds:"populate" doc:"A value for each column."`
}

// The kinds of workload.
const (
	KindTransaction = "transaction"
	KindQuery       = "query"
	KindMix         = "mix"
	KindScript      = "script"
	KindPopulate    = "populate"
	KindDiscover    = "discover"
	KindHeartbeat   = "heartbeat"
)

// Workload is one named piece of work.
type Workload struct {
	Pos         Pos
	Name        Text    `key:"name,required" doc:"How phases, mixes and thresholds refer to it."`
	Kind        Text    `key:"kind" words:"transaction query mix script populate discover heartbeat" doc:"What it does."`
	Description Text    `key:"description" doc:"Shown by the list command."`
	Tags        []Text  `key:"tags" doc:"Labels that --only can select."`
	Target      Text    `key:"target" doc:"The target it runs on."`
	Manual      Formula `key:"manual" doc:"A phase that holds it runs only when named with --phase."`
	Pacing

	Params            Params         `key:"params" kinds:"transaction query" doc:"Values drawn for each execution."`
	WorkerParams      []Entry[Value] `key:"worker_params" kinds:"transaction query mix" doc:"Values drawn once for each worker."`
	Transaction       []Step         `key:"transaction,required" kinds:"transaction discover" doc:"The steps."`
	Isolation         Text           `key:"isolation" kinds:"transaction" words:"read_uncommitted read_committed repeatable_read serializable" doc:"The isolation level."`
	ReadOnly          Formula        `key:"read_only" kinds:"transaction" doc:"The server refuses writes."`
	RunWithoutTx      Formula        `key:"run_without_tx" kinds:"transaction" doc:"Each statement commits by itself."`
	ExplicitTx        Formula        `key:"explicit_tx" kinds:"transaction" doc:"Even a lone query gets BEGIN and COMMIT."`
	AsOf              Formula        `key:"as_of" kinds:"transaction query" doc:"On CockroachDB, read the data as it was this long ago."`
	Consistency       Text           `key:"consistency" kinds:"transaction query" words:"any one two three quorum all local_quorum each_quorum local_one serial local_serial" doc:"The CQL consistency level."`
	SerialConsistency Text           `key:"serial_consistency" kinds:"transaction" words:"serial local_serial" doc:"The CQL level of conditional writes."`
	LatencyThresh     Formula        `key:"latency_thresh" kinds:"transaction query" doc:"A latency that the report shows beside p90. It fails nothing."`
	Retries           Formula        `key:"retries" kinds:"transaction query" doc:"How often a conflict is retried."`
	Pipeline          Formula        `key:"pipeline" kinds:"transaction" doc:"Statements travel together until a step needs a result."`

	Query      Statement   `key:"query,required" kinds:"query" doc:"One read-only statement."`
	Before     []Statement `key:"before" kinds:"query" doc:"Statements that run before the query."`
	After      []Statement `key:"after" kinds:"query" doc:"Statements that run after the query, even if it fails."`
	Complexity Text        `key:"complexity" kinds:"query" doc:"A label shown by the list command."`
	Tables     []Text      `key:"tables" kinds:"query" doc:"The tables it reads, shown by the list command."`

	Weights     []Entry[Weight] `key:"weights" kinds:"mix" doc:"The members and their weights."`
	Order       Text            `key:"order" kinds:"mix" words:"weighted grouped interleaved shuffled" doc:"How members are picked."`
	Rounds      Formula         `key:"rounds" kinds:"mix" doc:"Each worker stops after this many rounds."`
	Streams     [][]Text        `key:"streams" kinds:"mix" doc:"A list of workloads for each worker."`
	Think       Formula         `key:"think" kinds:"mix" doc:"A pause after each execution, divided by the member's weight."`
	ThinkJitter Formula         `key:"think_jitter" kinds:"mix" doc:"How think times vary: a share from 0 to 1, or exponential."`

	Statements []Step `key:"statements" kinds:"script" doc:"The statements, or steps, run once in autocommit."`
	File       Text   `key:"file" kinds:"script" doc:"A file of statements, relative to the spec."`

	Refresh Formula `key:"refresh" kinds:"discover" doc:"How often to discover again: a duration, or round."`

	Write Text    `key:"write" kinds:"heartbeat" doc:"The target on which beats are written."`
	Read  []Text  `key:"read" kinds:"heartbeat" doc:"The targets whose lag is measured."`
	ID    Formula `key:"id" kinds:"heartbeat" doc:"The row, which differs for each writer."`
	Skew  Formula `key:"skew" kinds:"heartbeat" doc:"How long after each beat is due it is read."`

	Rows
	Parent Text `key:"parent" kinds:"populate" doc:"Another populate, each of whose rows gets children."`
}

// KindName returns the workload's kind, or the default.
func (w *Workload) KindName() string { return w.Kind.Or(KindTransaction) }

// Weight is a member's place in a mix.
type Weight struct {
	Weight Formula `key:"weight,required,short" doc:"Its share of the picks."`
	Keying Formula `key:"keying" doc:"A fixed pause before it."`
	Think  Formula `key:"think" doc:"The mean pause after it."`
}

// Step is one action of a transaction or script.
type Step struct {
	Pos  Pos
	When Formula `key:"when" doc:"The step runs only if this holds."`

	Query      Statement `key:"query,short" doc:"A statement."`
	ResultName Text      `key:"result_name" doc:"The name by which later steps see the result."`
	NumRows    Formula   `key:"num_rows" doc:"The rows it should return or affect."`
	Pick       Text      `key:"pick" words:"first last middle random" doc:"Which of several rows later steps see."`
	Tolerate   []Text    `key:"tolerate" doc:"Error classes or server codes to pass over."`

	Let []Entry[Value] `key:"let" doc:"Values to define or assign."`

	ForEach Value  `key:"for_each" doc:"A list, a range such as 1..n, or a result's rows."`
	As      Text   `key:"as" doc:"The name of the loop's item."`
	Do      []Step `key:"do" doc:"The steps of a loop, or a group of steps under one when."`

	Check Formula `key:"check" doc:"An expression that must hold."`
	Else  Text    `key:"else" words:"fail retry rollback" doc:"What happens when the check does not hold."`

	Batch     []Step `key:"batch" doc:"Writes that CQL applies as one request. Elsewhere they run in turn."`
	BatchType Text   `key:"batch_type" words:"logged unlogged counter" doc:"The kind of CQL batch."`

	Rollback Formula `key:"rollback" doc:"Roll back on purpose, and count as ok."`
	Sleep    Formula `key:"sleep" doc:"A pause."`
	Load     *Rows   `key:"load" doc:"A bulk insert."`
	Command  []Text  `key:"command" doc:"A program and its arguments, run with no shell under --allow-commands."`
}

// Phase is a stretch of a run.
type Phase struct {
	Pos         Pos
	Name        Text           `key:"name,required" doc:"How --phase and thresholds refer to it."`
	Description Text           `key:"description" doc:"Shown by the list command."`
	Manual      Formula        `key:"manual" doc:"It runs only when named with --phase."`
	InOrder     []PhaseEntry   `key:"in_order" doc:"Workloads that run one after another, each to its end."`
	Together    []PhaseEntry   `key:"together" doc:"Workloads that run at the same time."`
	Warmup      Formula        `key:"warmup" doc:"How long to run before measuring."`
	Duration    Formula        `key:"duration" doc:"How long to measure."`
	Until       []Text         `key:"until" doc:"The phase ends when these of its workloads have ended."`
	Grace       Formula        `key:"grace" doc:"How long work in flight may take at the end."`
	Set         []Entry[Data]  `key:"set" doc:"Vars that differ in this phase."`
	ForEach     []Entry[Value] `key:"for_each" doc:"Vars to sweep: the phase runs once for each value."`
}

// PhaseEntry places a workload in a phase.
type PhaseEntry struct {
	Pos        Pos
	Workload   Text    `key:"workload,required,short" doc:"The workload to run."`
	As         Text    `key:"as" doc:"Its name in this phase's results."`
	Target     Text    `key:"target" doc:"The target it runs on here."`
	StartAfter Formula `key:"start_after" doc:"How long after the start of measuring it begins."`
	Pacing
}
