// Loadstone runs database workloads that are described in YAML.
package main

import (
	"os"

	"loadstone/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
