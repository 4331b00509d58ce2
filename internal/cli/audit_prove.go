package cli

import (
	"context"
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

func (a *auditCommand) newProve() *cobra.Command {
	var seq int64
	var id string
	cmd := a.command("prove (--seq N | --id DECISION) [FILE]", "Prove that one record is in the ledger", func(ctx context.Context) error {
		return a.prove(ctx, seq, id)
	})
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("seq") == (id != "") {
			return usageError(cmd, errors.New("name the record with either --seq or --id"))
		}
		return nil
	}
	cmd.Flags().Int64Var(&seq, "seq", 0, "the record's number `N`, as \"audit show\" gives it")
	cmd.Flags().StringVar(&id, "id", "", "the `DECISION` id, or its start; of several occurrences, the first is proved")
	return cmd
}

func (a *auditCommand) prove(ctx context.Context, seq int64, id string) (err error) {
	if id != "" {
		var occurrences int
		if seq, occurrences, err = audit.FindDecision(ctx, a.source, id); err != nil {
			return err
		} else if occurrences > 1 {
			a.std.warn("that decision was made %d times; this proves the first, record %d, and --seq picks another", occurrences, seq)
		}
	}
	public, _, err := a.keysOfLedger(ctx)
	if err != nil {
		return err
	}
	proof, err := ledger.Prove(ctx, a.source, public, seq)
	if fault, ok := errors.AsType[*ledger.TamperError](err); ok {
		return a.tampered(fault)
	} else if err != nil {
		return err
	}
	text, err := json.MarshalIndent(proof, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(a.std.out, "%s\n", printable.JSON(text))
	}
	return err
}

func (a *auditCommand) checkProof(path string) error {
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
	public, _, err := a.keys()
	if err != nil {
		return err
	}
	err = proof.Check(public)
	if fault, ok := errors.AsType[*ledger.TamperError](err); ok {
		a.std.say("TAMPERED: %v", fault)
		return exitStopped
	} else if err != nil {
		return err
	}
	origin, _, _ := strings.Cut(proof.Checkpoint, "\n")
	text = fmt.Sprintf("OK: record %d is in the ledger %s.\n", proof.Seq, printable.Line(origin))
	if e, err := audit.Parse(ledger.Line{Text: []byte(proof.Record)}); err == nil && e.Decision != nil {
		text += e.Decision.Explain() + "\n"
	}
	_, err = fmt.Fprint(a.std.out, text)
	return err
}
