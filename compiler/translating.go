package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/isel-explorer/isel-explorer/compiler/capture"
	"github.com/isel-explorer/isel-explorer/compiler/internal/backend"
	"github.com/isel-explorer/isel-explorer/compiler/internal/clang"
	"github.com/isel-explorer/isel-explorer/compiler/internal/source"
	"github.com/isel-explorer/isel-explorer/compiler/llcflags"
	"github.com/isel-explorer/isel-explorer/internal/cache"
)

const (
	translationCacheSize = 24 << 20
	keptPlans            = 64
	keptClangs           = 8
)

// frontends holds what runs of clang have made.
type frontends struct {
	clangs       *cache.Cache[*clang.Clang]
	plans        *cache.Cache[*clang.Plan]
	translations *cache.Cache[*translation]
	shared       sharedHeaders
}

func newFrontends() *frontends {
	return &frontends{
		clangs:       cache.New(keptClangs, func(*clang.Clang) int { return 1 }),
		plans:        cache.New(keptPlans, func(*clang.Plan) int { return 1 }),
		translations: cache.New(translationCacheSize, (*translation).size),
	}
}

// A frontend is a clang that is ready for the source code of one request.
type frontend struct {
	clang      *clang.Clang
	invocation clang.Invocation
	plan       *clang.Plan
	key        cache.Key // of the plan
	version    string
}

// frontendFor finds the clang of a request's LLVM, and asks its driver what the flags mean.
func (c *Compiler) frontendFor(ctx context.Context, r Request, text, language string) (*frontend, error) {
	llvm, err := c.accept(r.LLVM, backend.Job{Source: r.Source, Flags: r.Flags})
	if err != nil {
		return nil, err
	}
	f := &frontend{}
	if f.invocation, err = clang.Resolve(text, language, r.Flags); err != nil {
		return nil, &RefusedError{Reason: err.Error()}
	}
	b, err := llvm.latest(ctx)
	if err != nil {
		return nil, err
	}
	path := b.llvm.Clang()
	f.version = b.llvm.Version
	if path == "" {
		name := (&capture.Translation{Language: language}).LanguageName()
		return nil, &RefusedError{Reason: fmt.Sprintf("this is %s source, and LLVM %s has no clang: %s", name, f.version, b.llvm.ClangAdvice())}
	}
	stamp := fileStamps(path) + b.stamp.Sum
	f.clang, err = c.frontends.clangs.Get(ctx, cache.KeyOf(nil, stamp), func(ctx context.Context) (*clang.Clang, bool, error) {
		limits := b.limits
		limits.Output = c.sourceSize
		found, err := clang.New(ctx, path, b.llvm, limits, llvm.options.CacheDir)
		return found, true, err
	})
	if err != nil {
		return nil, err
	}
	f.key = cache.KeyOf(nil, stamp, f.invocation.DriverArgs())
	f.plan, err = c.frontends.plans.Get(ctx, f.key, func(ctx context.Context) (plan *clang.Plan, keep bool, err error) {
		err = c.inTurn(ctx, func(ctx context.Context) (err error) {
			plan, err = f.clang.Plan(ctx, f.invocation)
			return err
		})
		return plan, err == nil && plan.Failed == nil, err
	})
	return f, err
}

// fileStamps changes whenever one of the files does.
func fileStamps(paths ...string) (stamps string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps
}

// throughClang gives work the request, or if that has source code, one for the IR that clang makes of it. The
// lines of the Capture that work returns are then turned into the source's. If clang fails, work is not called.
func (c *Compiler) throughClang(ctx context.Context, r Request, in source.Input, work func(Request, source.Input) (*capture.Capture, error)) (*capture.Capture, error) {
	language := clang.LanguageOf(in, r.Flags)
	if language == "" {
		if llcflags.Has(r.Flags, llcflags.Clang) {
			r.Flags = llcflags.Without(r.Flags, llcflags.Clang)
		}
		return work(r, in)
	}
	f, err := c.frontendFor(ctx, r, in.Text, language)
	if err != nil {
		return nil, err
	}
	about := &capture.Translation{Language: language, Command: f.invocation.Command(""), LLC: []string{}}
	made := &translation{Output: f.plan.Failed}
	if f.plan.Failed == nil {
		about.LLC = f.plan.LLCFlags(f.invocation, r.Flags)
		if made, err = c.translate(ctx, f, r, in.Text); err != nil {
			return nil, err
		}
	}
	if made.Status != capture.OK {
		return made.failed(about, f.version, in.Columns), nil
	}
	about.IR, about.Command = made.IR, f.invocation.Command(made.Library)
	r = made.request(r, about)
	result, err := work(r, source.Input{Kind: source.IR, Text: made.IR})
	if err != nil || result == nil {
		return nil, err
	}
	return made.place(result, about), nil
}

func (c *Compiler) translate(ctx context.Context, f *frontend, r Request, text string) (*translation, error) {
	folders := c.frontends.shared.or(r.Folders)
	key := cache.KeyOf([]byte(text), f.key, f.invocation.Features, folders, fileStamps(folders.Only...))
	return c.frontends.translations.Get(ctx, key, func(ctx context.Context) (made *translation, keep bool, err error) {
		if r.Progress != nil {
			defer whileSlow(func() { r.Progress("clang is making IR") })()
		}
		err = c.inTurn(ctx, func(ctx context.Context) error {
			out, err := f.clang.Compile(ctx, f.invocation, f.plan, text, folders)
			if err == nil {
				made = newTranslation(out)
			}
			return err
		})
		// An install of libclc must mend the next compile.
		return made, err == nil && made.Status != capture.Timeout && !made.lacksBuiltins(), err
	})
}

// subtargetOfSource returns the request that asks Subtarget about the machine which clang compiles source code for.
func (c *Compiler) subtargetOfSource(ctx context.Context, r Request) (Request, error) {
	if source.IsBitcode(r.Source) {
		return r, nil
	}
	in := source.Read(r.Source, nil)
	language := clang.LanguageOf(in, r.Flags)
	if language == "" {
		return r, nil
	}
	f, err := c.frontendFor(ctx, r, in.Text, language)
	if _, isRefused := errors.AsType[*RefusedError](err); isRefused || err == nil && f.plan.Failed != nil {
		// The pickers must still offer a way out.
		r.Source = nil
		return r, nil
	} else if err != nil {
		return r, err
	}
	machine := f.plan.Machine()
	// clang writes the toggled features into each function too, where they would pass for defaults.
	if r.ownFeatures == "" || f.invocation.Features != nil {
		r.ownFeatures = strings.Join(machine.Features, ",")
	}
	machine.Features = f.invocation.Features
	r.Source, r.Flags = nil, machine.Flags()
	return r, nil
}

// whileSlow calls tell if half a second passes before stop is called.
func whileSlow(tell func()) (stop func() bool) {
	return time.AfterFunc(500*time.Millisecond, tell).Stop
}
