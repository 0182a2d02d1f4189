// Package queue shares a few workers fairly between clients.
package queue

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// ErrFull says that too much work waits already.
var ErrFull = errors.New("too many compiles are waiting; try again in a moment")

var errDisplaced = errors.New("another client needs the worker")

// Limits size a Queue.
type Limits struct {
	Workers          int
	Waiting          int
	WaitingPerClient int
	// Patience is how long a client with no worker waits before it takes one
	// from a client that has several.
	Patience time.Duration
}

// A Queue is safe for concurrent use.
type Queue struct {
	limits Limits

	mu      sync.Mutex
	waiting []*ticket // in the order of their turns
	running []*ticket // oldest first
}

type ticket struct {
	client    string
	granted   chan struct{}
	cancel    context.CancelCauseFunc
	displaced bool
}

// New returns an empty Queue.
func New(limits Limits) *Queue { return &Queue{limits: limits} }

// Do runs work in the client's turn. Work that is displaced sees its context
// end, and runs again later.
func (q *Queue) Do(ctx context.Context, client string, work func(context.Context) error) error {
	for admitted := false; ctx.Err() == nil; admitted = true {
		if err := q.attempt(ctx, client, admitted, work); !errors.Is(err, errDisplaced) {
			return err
		}
	}
	return ctx.Err()
}

func (q *Queue) attempt(ctx context.Context, client string, admitted bool, work func(context.Context) error) error {
	turn, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := &ticket{client: client, granted: make(chan struct{}), cancel: cancel}
	if !q.enter(t, admitted) {
		return ErrFull
	}
	defer q.leave(t)
	impatience := time.NewTicker(q.limits.Patience)
	defer impatience.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-impatience.C:
			q.displaceFor(t)
		case <-t.granted:
			err := work(turn)
			if err != nil && errors.Is(context.Cause(turn), errDisplaced) {
				return errDisplaced
			}
			return err
		}
	}
}

func (q *Queue) enter(t *ticket, admitted bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !admitted && (len(q.waiting) >= q.limits.Waiting || count(q.waiting, t.client) >= q.limits.WaitingPerClient) {
		return false
	}
	q.waiting = append(q.waiting, t)
	q.grant()
	return true
}

func (q *Queue) leave(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	same := func(other *ticket) bool { return other == t }
	if slices.Contains(q.running, t) {
		q.sendToBack(t.client)
	}
	q.waiting, q.running = slices.DeleteFunc(q.waiting, same), slices.DeleteFunc(q.running, same)
	q.grant()
}

// grant gives each free worker to the first of the clients that have fewest.
func (q *Queue) grant() {
	for len(q.running) < q.limits.Workers && len(q.waiting) > 0 {
		next := slices.MinFunc(q.waiting, q.byWorkersHeld)
		q.waiting = slices.DeleteFunc(q.waiting, func(t *ticket) bool { return t == next })
		q.running = append(q.running, next)
		q.sendToBack(next.client)
		close(next.granted)
	}
}

func (q *Queue) sendToBack(client string) {
	var others, own []*ticket
	for _, t := range q.waiting {
		if t.client == client {
			own = append(own, t)
		} else {
			others = append(others, t)
		}
	}
	q.waiting = slices.Concat(others, own)
}

// displaceFor stops the newest work of the client with most workers. A
// client's oldest is never stopped, so all work ends.
func (q *Queue) displaceFor(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if count(q.running, t.client) > 0 || slices.ContainsFunc(q.running, func(r *ticket) bool { return r.displaced }) {
		return
	}
	newestFirst := slices.Clone(q.running)
	slices.Reverse(newestFirst)
	if victim := slices.MaxFunc(newestFirst, q.byWorkersHeld); count(q.running, victim.client) > 1 {
		victim.displaced = true
		victim.cancel(errDisplaced)
	}
}

func (q *Queue) byWorkersHeld(a, b *ticket) int {
	return count(q.running, a.client) - count(q.running, b.client)
}

func count(tickets []*ticket, client string) (n int) {
	for _, t := range tickets {
		if t.client == client {
			n++
		}
	}
	return n
}
