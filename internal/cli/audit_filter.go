package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/ledger"
)

func registerFilter(cmd *cobra.Command, filter *audit.Filter) {
	flags := cmd.Flags()
	flags.StringVar(&filter.Session, "session", "", "only the session whose id starts with `ID`")
	flags.StringVar(&filter.Tool, "tool", "", "only calls of the tool `NAME`")
	flags.StringVar(&filter.Rule, "rule", "", "only decisions with a rule whose id starts with `RULE`")
	flags.StringSliceVar(&filter.Actions, "action", nil, "only these `VERDICTS`, such as ask,block")
	for name, moment := range map[string]*time.Time{"from": &filter.From, "until": &filter.Until} {
		flags.Func(name, "only records "+name+" `TIME`: a date, a date and time, or a span before now such as 2h", func(text string) (err error) {
			if name == "until" {
				*moment, err = audit.ParseEnd(text, time.Now())
			} else {
				*moment, err = audit.ParseTime(text, time.Now())
			}
			return err
		})
	}
}

// entries turns a visitor of selected entries into one of lines. A line that is no
// record is named and passed over, since the verification reports it.
func entries(std streams, filter *audit.Filter, last *int64, visit func(*audit.Entry) error) func(ledger.Line) error {
	const mostNamed = 10
	unread := 0
	return func(line ledger.Line) error {
		if line.Torn {
			return nil
		}
		e, err := audit.Parse(line)
		if err != nil {
			unread++
			if unread <= mostNamed {
				std.warn("%v", err)
			} else if unread == mostNamed+1 {
				std.warn("further lines that are no records are not named")
			}
			return nil
		}
		*last = e.Seq
		if !filter.Selects(e) {
			return nil
		}
		return visit(e)
	}
}
