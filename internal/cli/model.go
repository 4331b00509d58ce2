package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate/internal/scan/encoder"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan/embedding"
)

// stalledAfter is how long a download may go without a byte.
const stalledAfter = 5 * time.Minute

// modelCommand is one run of "vouchgate model".
type modelCommand struct {
	std      streams
	from, to string
	check    bool
}

func newModelCommand(std streams) *cobra.Command {
	m := &modelCommand{std: std}
	cmd := &cobra.Command{
		Use:   "model [flags]",
		Short: "Install the embedding detector's model",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if m.to == "" {
				if m.to, err = encoder.DefaultFolder(); err != nil {
					return err
				}
			}
			if m.check {
				return m.tryOut()
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt) // so that no partial file stays
			defer stop()
			return m.install(ctx)
		},
	}
	cmd.Flags().StringVar(&m.from, "from", "", "copy the files from `FOLDER`, with no network")
	cmd.Flags().StringVar(&m.to, "to", "", "install into `FOLDER` (default: under the state folder)")
	cmd.Flags().BoolVar(&m.check, "check", false, "install nothing: load the model, and fail if it cannot run")
	cmd.MarkFlagsMutuallyExclusive("from", "check")
	return cmd
}

func (m *modelCommand) install(ctx context.Context) error {
	for _, file := range encoder.Files() {
		if installed, err := file.Open(m.to); err == nil {
			_ = installed.Close() // only read
		} else if err := m.fetch(ctx, file); err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintf(m.std.out, "%s is in %s, and matches its checksums.\n", encoder.Name, printable.Line(m.to)); err != nil {
		return err
	}
	return m.tryOut()
}

func (m *modelCommand) tryOut() error {
	detector, err := embedding.Open(policy.Embedding{Model: m.to})
	if err != nil {
		return err
	}
	setting := "embedding: {}"
	if usual, _ := encoder.DefaultFolder(); m.to != usual {
		folder, _ := filepath.Abs(m.to) // it was just read
		setting = fmt.Sprintf("embedding: {model: %q}", filepath.ToSlash(folder))
	}
	_, err = fmt.Fprintf(m.std.out, "The model runs. To use it, add this line to a policy:\n  %s\n", setting)
	return errors.Join(err, detector.Close())
}

func (m *modelCommand) fetch(ctx context.Context, file encoder.File) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stalledAfter, func() { cancel(fmt.Errorf("nothing arrived for %v", stalledAfter)) })
	defer stall.Stop()

	advice := `run the command again, or use --from on a machine without a network`
	if m.from != "" {
		advice = `--from takes a folder that "vouchgate model --to" filled`
	}
	source, err := m.open(ctx, file)
	if err != nil {
		return fmt.Errorf("cannot get %s: %w; %s", file.Name, err, advice)
	}
	defer func() { _ = source.Close() }() // only read

	meter := startProgress(m.std.err, true)
	defer meter.stop()
	if meter == nil {
		fmt.Fprintf(m.std.err, "Getting %s (%d MiB)\n", file.Name, file.Size>>20)
	}
	var done int64
	counted := io.TeeReader(source, writerFunc(func(data []byte) (int, error) {
		done += int64(len(data))
		stall.Reset(stalledAfter)
		meter.set("Getting %s: %d of %d MiB (%d%%)", file.Name, done>>20, file.Size>>20, 100*done/file.Size)
		return len(data), nil
	}))
	if err := file.Install(ctx, m.to, counted); err != nil {
		return fmt.Errorf("%w, so it was not installed; %s", err, advice)
	}
	return nil
}

func (m *modelCommand) open(ctx context.Context, file encoder.File) (io.ReadCloser, error) {
	if m.from != "" {
		return os.Open(filepath.Join(m.from, file.Name))
	}
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.Join([]string{hub, encoder.Repository, "resolve", encoder.Revision, file.Name}, "/"), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close() // only read
		return nil, fmt.Errorf("%s answered with status %d", request.URL.Host, response.StatusCode)
	}
	return response.Body, nil
}
