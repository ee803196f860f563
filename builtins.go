// Package loadstone embeds the built-in specs and their schemas.
package loadstone

import "embed"

// Builtins holds workloads/NAME.yaml and schemas/NAME.yaml.
//
//go:embed workloads/*.yaml schemas/*.yaml schemas/spec.schema.json
var Builtins embed.FS
