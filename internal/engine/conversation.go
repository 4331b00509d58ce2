package engine

import (
	"context"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

// Conversation scans the prompts of one chat, so that an attack spread over
// several turns adds up. It is safe for concurrent use and needs no closing.
type Conversation struct {
	guard  *Guard
	mu     sync.Mutex
	memory *scan.Conversation
}

// NewConversation starts a chat. Keep one for each.
func (g *Guard) NewConversation() *Conversation {
	return &Conversation{guard: g, memory: g.scanner.NewConversation()}
}

// ScanInput decides on the next prompt as a scan of it alone does, and adds the
// fading signals of the last six turns. The detections name the turns that
// counted. A prompt without a signal of its own is always allowed.
func (c *Conversation) ScanInput(ctx context.Context, prompt string) decision.Decision {
	d, subject := c.guard.inspect(ctx, decision.StageInput, Document{Text: prompt})
	c.mu.Lock()
	c.memory.Weigh(&d)
	c.mu.Unlock()
	c.guard.reviewPrompt(ctx, &d, prompt)
	c.guard.conclude(ctx, &d, subject)
	return d
}
