package result

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Metric is a figure that the spec computed.
type Metric struct {
	Name  string
	Value json.RawMessage
}

// Metrics is stored as a JSON object, in the spec's order.
type Metrics []Metric

// MarshalJSON implements json.Marshaler.
func (ms Metrics) MarshalJSON() ([]byte, error) {
	var pairs [][]byte
	for _, m := range ms {
		name, err := json.Marshal(m.Name)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, append(append(name, ':'), m.Value...))
	}
	return append(append([]byte("{"), bytes.Join(pairs, []byte(","))...), '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (ms *Metrics) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return errors.New("metrics must be an object")
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		metric := Metric{Name: name.(string)} // the decoder allows no other key
		if err := decoder.Decode(&metric.Value); err != nil {
			return err
		}
		*ms = append(*ms, metric)
	}
	return nil
}
