package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Write writes the result as JSON.
func (r *Run) Write(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// isStream reports a path, such as /dev/stdout, that must be written to and not replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func createBeside(path string) (*os.File, string, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, "", fmt.Errorf("cannot write %s: it is a folder", path)
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, "", fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return file, path, nil
}

// CheckPath finds out whether Replace could write there, and changes nothing.
func CheckPath(path string) error {
	if isStream(path) {
		return nil
	}
	file, _, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// Replace writes a file so that a reader sees either all of the old one or all of the new.
func Replace(path string, write func(io.Writer) error) error {
	if isStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(stream), stream.Close())
	}
	file, path, err := createBeside(path)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Save replaces a result file. A stream gets only the final result, since it cannot be replaced.
func (r *Run) Save(path string) error {
	if r.Status == Incomplete && isStream(path) {
		return nil
	}
	return Replace(path, r.Write)
}

// Read reads a result file.
func Read(path string) (*Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var run Run
	err = json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop))).Decode(&run)
	switch {
	case run.Format > Format:
		return nil, fmt.Errorf("%s has format %d, which needs a later release of Loadstone", path, run.Format)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s is empty or cut short", path)
	case err != nil:
		return nil, fmt.Errorf("%s is not a result file: %w", path, err)
	case run.Format < 1:
		return nil, fmt.Errorf("%s is not a result file: it has no format number", path)
	case slices.ContainsFunc(run.Phases, func(p *Phase) bool { return p == nil || slices.Contains(p.Workloads, nil) }):
		return nil, fmt.Errorf("%s is damaged: a phase or workload is null", path)
	}
	return &run, nil
}
