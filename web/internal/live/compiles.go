package live

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler"
	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/web/internal/state"
)

// A compile outlives the update that started it for as long as later updates
// want it too: a click on a stage must not restart a slow compile, nor repeat one that timed out.
type compile struct {
	request compiler.Request
	cancel  context.CancelFunc
	done    chan struct{}
	preview preview

	// Set once done is closed.
	capture *capture.Capture
	elapsed time.Duration
	err     error
}

// compilesFor returns a compile for each of the state's inputs, or none if
// the page's link holds them, and cancels all others.
func (s *Session) compilesFor(ctx context.Context, st state.State, detailed bool) []*compile {
	var wanted []*compile
	reusable := s.compiles
	if s.rebuilt.Swap(false) && len(s.compiles) > 0 {
		reusable, s.outdated = nil, s.compiles[0]
		s.latest, s.before = setup{}, setup{}
		s.why.stop()
		s.why = nil
	}
	inputs := st.Inputs()
	if s.Link != nil && s.Link.Serves(st) {
		inputs = nil
	}
	for i, input := range inputs {
		request, err := st.Request(input)
		request.Detailed, request.Packed = detailed && i == 0, true
		known := slices.Concat(wanted, reusable)
		if i := slices.IndexFunc(known, func(c *compile) bool { return c.serves(request) }); i >= 0 && err == nil {
			wanted = append(wanted, known[i])
			continue
		}
		ctx, cancel := context.WithCancel(ctx)
		c := &compile{request: request, cancel: cancel, done: make(chan struct{}), err: err}
		if i == 0 && !detailed {
			c.preview = newPreview(st.View)
			request.Preview = c.preview.request()
		}
		earlier := slices.Clone(wanted)
		s.spawn(func() {
			defer close(c.done)
			if c.err == nil {
				start := time.Now()
				c.capture, c.err = s.capture(ctx, request, earlier)
				c.elapsed = time.Since(start)
			}
		})
		wanted = append(wanted, c)
	}
	if s.plain != nil && (len(wanted) == 0 || reusable == nil || !sameCompile(s.plain.request, wanted[0].request)) {
		if !slices.Contains(wanted, s.plain) {
			s.plain.cancel()
		}
		s.plain = nil
	}
	if len(wanted) > 0 && !wanted[0].request.Detailed {
		s.plain = wanted[0]
	}
	for _, c := range s.compiles {
		if !slices.Contains(wanted, c) && c != s.plain {
			c.cancel()
		}
	}
	s.compiles = wanted
	return wanted
}

const busyPause = 500 * time.Millisecond

// capture waits out a full queue, which a page cannot do anything else about.
// It shows its progress once the earlier compiles have no more to show.
func (s *Session) capture(ctx context.Context, request compiler.Request, earlier []*compile) (*capture.Capture, error) {
	announced := false
	request.Progress = func(message string) {
		if len(earlier) > 0 {
			message = "The base: " + message
		}
		if ctx.Err() == nil && !slices.ContainsFunc(earlier, (*compile).isRunning) {
			announced = true
			s.Announce(message)
		}
	}
	defer func() {
		if announced {
			s.Announce("")
		}
	}()
	c, err := s.compiler.Capture(ctx, request)
	if errors.Is(err, compiler.ErrBusy) {
		request.Progress("The server is busy. Waiting for a turn…")
	}
	for errors.Is(err, compiler.ErrBusy) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(busyPause):
			c, err = s.compiler.Capture(ctx, request)
		}
	}
	return c, err
}

func (c *compile) isRunning() bool {
	select {
	case <-c.done:
		return false
	default:
		return true
	}
}

func (c *compile) serves(r compiler.Request) bool {
	if !c.isRunning() && c.err != nil {
		return false // worth another try
	}
	return (c.request.Detailed || !r.Detailed) && sameCompile(c.request, r)
}

func sameCompile(a, b compiler.Request) bool {
	return a.LLVM == b.LLVM && slices.Equal(a.Flags, b.Flags) && bytes.Equal(a.Source, b.Source)
}

// wait reports whether the compile ended before ctx did.
func (c *compile) wait(ctx context.Context) bool {
	select {
	case <-c.done:
		return true
	case <-ctx.Done():
		return false
	}
}

// passedALimit may be asked once the compile has ended.
func (c *compile) passedALimit() bool {
	return c.capture != nil && (c.capture.Status == capture.Timeout || c.capture.Status == capture.TooLarge)
}

func (c *compile) refusal() string {
	if c.err == nil {
		return ""
	}
	return c.err.Error()
}
