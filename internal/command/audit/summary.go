package audit

import (
	"fmt"
	"runtime"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

// SoundSummary counts the records of a ledger that verifies.
func SoundSummary(report ledger.Report) string {
	if report.Uncovered == 0 {
		return printable.Count(int(report.Records), "record") + " verified, all covered by the signed checkpoint"
	}
	return fmt.Sprintf("%s verified, and %d more that no checkpoint covers yet", printable.Count(int(report.Records-report.Uncovered), "record"), report.Uncovered)
}

// DescribeRestart tells of a restart that was acknowledged.
func DescribeRestart(restart *ledger.Restart) string {
	text := fmt.Sprintf("There was a restart, which an operator acknowledged: %v.", restart)
	if restart.Reason != "" {
		text += " The reason given: " + restart.Reason
	}
	return text
}

// AdviceOnDamage is the next step for a ledger whose records or checkpoint do not hold.
func AdviceOnDamage(source ledger.Source) string {
	place := "--database URL"
	if path, isFile := source.(ledger.File); isFile {
		place = hosts.ShellWord(string(path), runtime.GOOS == "windows")
	}
	return "To set it aside as it is and begin anew, run: vouchgate audit restart " + place
}
