package queue

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A bench runs work that takes a set time, on synctest's clock.
type bench struct {
	*Queue
	starts chan string
}

func newBench(workers int) bench {
	return bench{New(Limits{Workers: workers, Waiting: 6, WaitingPerClient: 3, Patience: time.Second}), make(chan string, 100)}
}

func (b bench) submit(ctx context.Context, client string, takes time.Duration) <-chan error {
	result := make(chan error, 1)
	go func() {
		result <- b.Do(ctx, client, func(ctx context.Context) error {
			b.starts <- client
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(takes):
				return nil
			}
		})
	}()
	synctest.Wait()
	return result
}

func (b bench) started() string {
	var order strings.Builder
	for len(b.starts) > 0 {
		order.WriteString(<-b.starts)
	}
	return order.String()
}

func TestClientsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(1)
		for _, client := range "aaaabbc" {
			b.submit(t.Context(), string(client), time.Minute)
		}
		time.Sleep(time.Hour)
		if got := b.started(); got != "abcabaa" {
			t.Errorf("ran %s", got)
		}
	})
}

func TestHeavyClientYieldsAWorkerAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(2)
		first, second := b.submit(t.Context(), "h", time.Hour), b.submit(t.Context(), "h", time.Hour)
		start := time.Now()
		if err := <-b.submit(t.Context(), "l", time.Second); err != nil || time.Since(start) != 2*time.Second {
			t.Errorf("the light client got %v after %v", err, time.Since(start))
		}
		if err := errors.Join(<-first, <-second); err != nil {
			t.Error(err)
		}
		if got := b.started(); got != "hhlh" {
			t.Errorf("ran %s", got)
		}
	})
}

func TestFullQueueRefusesUntilAWaiterLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(1)
		submit := func(client string) <-chan error { return b.submit(t.Context(), client, time.Hour) }
		for range 4 {
			submit("a")
		}
		if err := <-submit("a"); !errors.Is(err, ErrFull) {
			t.Errorf("one client's excess got %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		leaver := b.submit(ctx, "b", time.Hour)
		submit("c")
		submit("d")
		if err := <-submit("e"); !errors.Is(err, ErrFull) {
			t.Errorf("the excess of all got %v", err)
		}
		start := time.Now()
		cancel()
		if err := <-leaver; !errors.Is(err, context.Canceled) || time.Since(start) != 0 {
			t.Errorf("the cancelled waiter got %v after %v", err, time.Since(start))
		}
		if err := <-submit("e"); err != nil || strings.Contains(b.started(), "b") {
			t.Errorf("the place was not passed on: %v", err)
		}
	})
}
