package compiler

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/internal/queue"
)

// ErrBusy says that the queue of compiles is full, or that the client has too
// many waiting. The same request may succeed later.
var ErrBusy = queue.ErrFull

type clientKey struct{}

// WithClient says whom the compiles under a context are for. Clients take
// turns, and contexts without a name count as one client.
func WithClient(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, clientKey{}, name)
}

func workersOrDefault(workers int) int { return cmp.Or(workers, max(2, runtime.GOMAXPROCS(0))) }

func newQueue(workers int) *queue.Queue {
	workers = workersOrDefault(workers)
	perClient := max(32, 2*workers)
	return queue.New(queue.Limits{Workers: workers, Waiting: 4 * perClient, WaitingPerClient: perClient, Patience: 500 * time.Millisecond})
}

// inTurn runs work on a worker.
func (c *Compiler) inTurn(ctx context.Context, work func(context.Context) error) error {
	client, _ := ctx.Value(clientKey{}).(string)
	return c.queue.Do(ctx, client, work)
}
