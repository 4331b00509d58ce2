package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/command/audit"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

func newAuditProveCommand(std streams) *cobra.Command {
	var (
		flags ledgerFlags
		seq   int64
		id    string
	)
	cmd := &cobra.Command{
		Use:   "prove (--seq N | --id DECISION) [FILE]",
		Short: "Prove that one record is in the ledger",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("seq") == (id != "") {
				return usageError(cmd, errors.New("name the record with either --seq or --id"))
			}
			source, err := flags.source(cmd.Context(), args)
			if err == nil && id != "" {
				var occurrences int
				seq, occurrences, err = audit.FindDecision(cmd.Context(), source, id)
				if err == nil && occurrences > 1 {
					std.warn("that decision was made %d times; this proves the first, record %d, and --seq picks another", occurrences, seq)
				}
			}
			if err != nil {
				return explainNoLedger(source, err)
			}
			public, _, err := flags.keysFor(cmd.Context(), source)
			if err != nil {
				return err
			}
			proof, err := ledger.Prove(cmd.Context(), source, public, seq)
			if fault, ok := errors.AsType[*ledger.TamperError](err); ok {
				return tampered(std, fault)
			} else if err != nil {
				return explainNoLedger(source, err)
			}
			text, err := json.MarshalIndent(proof, "", "  ")
			if err == nil {
				_, err = fmt.Fprintf(std.out, "%s\n", printable.JSON(text))
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().Int64Var(&seq, "seq", 0, "the record's number `N`, as \"audit show\" gives it")
	cmd.Flags().StringVar(&id, "id", "", "the `DECISION` id, or its start; of several occurrences, the first is proved")
	return cmd
}

func checkProof(std streams, flags *ledgerFlags, path string) error {
	text, err := audit.ReadSmallText(path)
	if err != nil {
		return fmt.Errorf("--proof: %w", err)
	}
	var proof ledger.Proof
	// The strict parser goes first: with a repeated key, a person could read one
	// record while another is checked.
	if _, err = tree.Arguments([]byte(text)); err == nil {
		err = json.Unmarshal([]byte(text), &proof)
	}
	if err != nil {
		return fmt.Errorf("%s is not a proof as \"vouchgate audit prove\" writes one: %w", path, err)
	}
	public, _, err := flags.keys()
	if err != nil {
		return err
	}
	err = proof.Check(public)
	if fault, ok := errors.AsType[*ledger.TamperError](err); ok {
		_, _ = fmt.Fprintln(std.out, "TAMPERED:", printable.Line(fault.Error())) // the status says it too
		return exitStopped
	} else if err != nil {
		return err
	}
	origin, _, _ := strings.Cut(proof.Checkpoint, "\n")
	text = fmt.Sprintf("OK: record %d is in the ledger %s.\n", proof.Seq, printable.Line(origin))
	if e, err := audit.Parse(ledger.Line{Text: []byte(proof.Record)}); err == nil && e.Decision != nil {
		text += e.Decision.Explain() + "\n"
	}
	_, err = fmt.Fprint(std.out, text)
	return err
}
