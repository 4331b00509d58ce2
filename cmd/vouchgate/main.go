// Vouchgate guards LLM applications and agents: it scans text, refuses tool
// calls whose destination was chosen by untrusted text, and records why.
package main

import (
	"os"

	"github.com/vouchgate/vouchgate/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
