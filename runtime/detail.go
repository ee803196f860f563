package runtime

import (
	"loadstone/drivers"
	"loadstone/runtime/stats"
	"loadstone/spec"
	"loadstone/spec/value"
)

// startDetail decides whether this execution is one to show, and notes its params.
func (w *worker) startDetail() {
	config := &w.stage.runner.config
	if !config.DetailEvery && (config.ShowRows == 0 || w.program.detailed.Swap(true)) || !w.stage.reported || w.task.entry.RunsOnce() {
		return
	}
	var params value.Fields
	for _, binding := range w.program.Params {
		params.Names, params.Values = append(params.Names, binding.Name), append(params.Values, w.frame.Slots[binding.Slot])
	}
	w.sample.Detail = &stats.Detail{Params: spec.RedactValue("", value.OfRecord(&params))}
}

// keepForDetail makes a call keep its first rows.
func (w *worker) keepForDetail(call *drivers.Call) {
	if call.Rows == nil {
		call.Rows = &drivers.Rows{Arena: &w.frame.Arena}
	}
	call.Rows.Limit = max(call.Rows.Limit, int64(w.stage.runner.config.ShowRows))
}

func (w *worker) addDetail(call *drivers.Call) {
	const mostShown = 100
	if detail := w.sample.Detail; len(detail.Statements) < mostShown && call.Rows != nil {
		kept := min(len(call.Rows.Cells), w.stage.runner.config.ShowRows*len(call.Rows.Columns))
		detail.Statements = append(detail.Statements, stats.StatementDetail{
			Text: spec.Redact(string([]byte(call.Text))), Args: value.OfList(call.Args).Clone().Items(), RowCount: call.RowCount,
			Columns: call.Rows.Columns, Cells: value.OfList(call.Rows.Cells[:kept]).Clone().Items(),
		})
	}
}
