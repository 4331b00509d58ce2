package cli

import (
	"context"

	"github.com/vouchgate/vouchgate/internal/mcp"
)

func serveMCP(ctx context.Context, std streams, newRelay func(context.Context) (*mcp.Relay, func(), error), command []string) (int, error) {
	relay, release, err := newRelay(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	return mcp.ServeStdio(ctx, relay, mcp.Stdio{In: std.in, Out: std.out, Err: std.err}, command)
}
