package runtime

import (
	"context"
	"fmt"
	"slices"

	"loadstone/drivers"
	"loadstone/runtime/ledger"
	"loadstone/runtime/plan"
)

const startAgain = "empty or drop the table to start again"

// planLoad compares a populate with what its table holds, and records the load if it is new.
func (t *task) planLoad(ctx context.Context) (l *load, err error) {
	p := t.entry.Populate
	rows, err := p.Rows()
	if err != nil {
		return nil, err
	}
	fresh := &ledger.Load{Name: p.Name, Span: ledger.Span{End: rows}, ChunkRows: t.entry.ChunkRows(rows), Definition: p.Definition, Instant: p.Instant()}
	if t.entry.Target.Engine.KeepsNothing {
		return newLoad(fresh), nil
	}
	err = t.stage.runner.administer(ctx, t.entry.Target, func(conn drivers.Conn) error {
		planner := loadPlanner{t.ledgerOf(conn, p), p, t.stage.runner.config.Append}
		record, err := planner.choose(fresh)
		if err != nil {
			return err
		}
		p.SetInstant(record.Instant)
		l = newLoad(record)
		return nil
	})
	return l, err
}

func (t *task) ledgerOf(conn drivers.Conn, p *plan.Populate) ledger.Ledger {
	return ledger.Ledger{Conn: conn, Engine: t.entry.Target.Engine, Table: p.Table}
}

type loadPlanner struct {
	ledger.Ledger
	populate *plan.Populate
	appends  bool
}

func named(loads []*ledger.Load, names ...string) []*ledger.Load {
	return slices.DeleteFunc(slices.Clone(loads), func(l *ledger.Load) bool { return !slices.Contains(names, l.Name) })
}

// choose returns the load to work on: a recorded one, or fresh once it has been recorded. When it
// refuses, it has changed nothing.
func (k loadPlanner) choose(fresh *ledger.Load) (*ledger.Load, error) {
	empty, err := k.TableIsEmpty()
	if err != nil {
		return nil, fmt.Errorf("cannot read table %s: %w", k.Table, err)
	}
	all, err := k.Loads()
	if err != nil {
		return nil, err
	}
	own := named(all, fresh.Name)
	switch {
	case empty && len(all) == 1 && len(own) == 1 && own[0].Done == 0 && own[0].Span == fresh.Span && own[0].Definition == fresh.Definition:
		return own[0], nil // its first chunks may be committing even now
	case empty && slices.ContainsFunc(all, func(l *ledger.Load) bool { return l.Done > 0 || !slices.Contains(k.populate.Siblings, l.Name) }):
		if err := k.Void(); err != nil {
			return nil, err
		}
	case empty:
	case len(own) > 0:
		return k.continueFrom(own, fresh)
	case k.appends:
		if fresh.First, err = k.CountRows(); err != nil {
			return nil, err
		}
		return k.startAppended(fresh)
	case len(named(all, k.populate.Siblings...)) == 0:
		return nil, fmt.Errorf("table %s already has rows that this populate did not load, so nothing was changed; "+
			"empty or drop the table, skip the load with --phase, or add to it with --append", k.Table)
	}
	return fresh, k.Start(fresh)
}

func (k loadPlanner) continueFrom(own []*ledger.Load, fresh *ledger.Load) (*ledger.Load, error) {
	first, last := own[0], own[len(own)-1]
	switch {
	case first.Definition != fresh.Definition:
		return nil, fmt.Errorf("table %s was loaded with another definition or seed, so nothing was changed; "+
			"use the same spec, vars and --seed, or %s", k.Table, startAgain)
	case k.appends && last.Finished():
		fresh.First, fresh.Instant = last.End, first.Instant
		return k.startAppended(fresh)
	case k.appends && len(own) > 1 || k.appends && first.First > 0:
		return last, nil
	case !last.Finished() && len(own) > 1:
		return nil, fmt.Errorf("an --append to table %s did not finish; run it again with --append, or %s", k.Table, startAgain)
	case first.First == 0 && len(own) > 1 && slices.ContainsFunc(own, func(l *ledger.Load) bool { return l.End == fresh.End }):
		fresh.Instant, fresh.Done = first.Instant, fresh.End
		return fresh, nil
	case first.Span != fresh.Span:
		return nil, fmt.Errorf("table %s was loaded with %d rows, not %d, so nothing was changed; "+
			"ask for that many, add more with --append, or %s", k.Table, last.End-first.First, fresh.End, startAgain)
	case first.Finished():
		return first, nil
	}
	extra, err := k.UnrecordedRows()
	if err == nil && extra != 0 {
		err = fmt.Errorf("table %s has changed by %+d rows since its load broke off, so it cannot resume; %s", k.Table, extra, startAgain)
	}
	return first, err
}

// startAppended records a load that goes on from fresh.First. A child goes as far as its parent has.
func (k loadPlanner) startAppended(fresh *ledger.Load) (*ledger.Load, error) {
	fresh.End += fresh.First
	if parent := k.populate.Parent; parent != nil {
		all, err := ledger.Ledger{Conn: k.Conn, Engine: k.Engine, Table: parent.Table}.Loads()
		if err != nil {
			return nil, err
		}
		parents := named(all, parent.Name)
		if len(parents) == 0 {
			return nil, fmt.Errorf("--append needs the recorded load of its parent, %s", parent.Name)
		}
		if fresh.End, err = k.populate.RowsUnder(parents[len(parents)-1].End); err != nil {
			return nil, err
		}
	}
	if fresh.End <= fresh.First {
		fresh.End = fresh.First
		return fresh, nil
	}
	return fresh, k.Start(fresh)
}

// checkRecomputed makes sure that the rows which an entry recomputes are the rows that were loaded.
func (t *task) checkRecomputed(ctx context.Context) error {
	if len(t.entry.Recomputes) == 0 {
		return nil
	}
	check := func(conn drivers.Conn) error {
		for _, p := range t.entry.Recomputes {
			if err := t.checkLoaded(conn, p); err != nil {
				return err
			}
		}
		return nil
	}
	return t.stage.runner.administer(ctx, t.entry.Target, check)
}

func (t *task) checkLoaded(conn drivers.Conn, p *plan.Populate) error {
	if t.entry.Target.Engine.KeepsNothing {
		_, err := p.Rows()
		return err
	}
	book := t.ledgerOf(conn, p)
	all, err := book.Loads()
	if err != nil && conn.Broken() {
		return err
	}
	own, loading := named(all, p.Name), t.entry.Populate != nil
	if empty, err := book.TableIsEmpty(); empty && err == nil && !loading && len(own) > 0 {
		return fmt.Errorf("it draws rows of %s, but table %s is empty; run the populate first", p.Name, p.Table)
	} else if empty || len(own) == 0 {
		if !loading {
			t.stage.runner.warn("%s draws rows of %s, but the database has no record of that load, so they may not be there", t.entry.Name, p.Name)
		}
		_, err := p.Rows()
		return err
	}
	if own[0].Definition != p.Definition {
		return fmt.Errorf("it draws rows of %s, but table %s was loaded with another definition or seed; use the same spec, vars and --seed", p.Name, p.Table)
	}
	p.SetInstant(own[0].Instant)
	rows, err := p.Rows()
	loaded := int64(0)
	for _, l := range own {
		if l.Finished() && l.First == loaded {
			loaded = l.End
		}
	}
	if err == nil && loaded < rows && !loading {
		err = fmt.Errorf("it draws from %d rows of %s, but only the first %d are known to be in table %s; run the populate, or use the same vars", rows, p.Name, loaded, p.Table)
	}
	return err
}
