package compiler

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
)

func TestCacheDropsTheLeastRecentlyUsedPastItsSize(t *testing.T) {
	cache := newResultCache(10, func(text string) int { return len(text) })
	var computed []string
	for _, text := range []string{"aaaa", "bbbb", "aaaa", "cccc", "aaaa", "bbbb", "over the limit", "over the limit", "bbbb"} {
		got, err := cache.get(t.Context(), contentKey("", []byte(text), nil), func(context.Context) (string, bool, error) {
			computed = append(computed, text)
			return text, true, nil
		})
		if got != text || err != nil {
			t.Fatal(got, err)
		}
	}
	if want := []string{"aaaa", "bbbb", "cccc", "bbbb", "over the limit", "bbbb"}; !slices.Equal(computed, want) {
		t.Errorf("computed %q, want %q", computed, want)
	}
}

func TestOneCallersCancellingDoesNotFailAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newResultCache(10, func(string) int { return 1 })
		first, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := cache.get(first, cacheKey{}, func(ctx context.Context) (string, bool, error) {
				<-ctx.Done()
				return "", false, ctx.Err()
			})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("the first caller got %v", err)
			}
		}()
		synctest.Wait()
		go func() {
			got, err := cache.get(t.Context(), cacheKey{}, func(context.Context) (string, bool, error) { return "second", true, nil })
			if got != "second" || err != nil {
				t.Errorf("the second caller got %q, %v", got, err)
			}
		}()
		synctest.Wait()
		cancel()
		synctest.Wait()
	})
}

func liveHeap() int {
	runtime.GC() // Pooled buffers survive one collection.
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The cache's limit means nothing unless its count follows what it really keeps.
func TestTheCacheCountsWhatItsCapturesKeepAlive(t *testing.T) {
	c, err := New(Options{LLVM: []string{"22"}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	mark := 0
	for _, r := range []Request{{}, {Packed: true}, {Detailed: true}} {
		for _, functions := range []int{1, 10} {
			compile := func() {
				r.Flags, r.Source = []string{"-mtriple=amdgcn", "-mcpu=gfx900"}, nil
				for range functions {
					mark++
					r.Source = fmt.Appendf(r.Source, "define i32 @f%d(i32 %%a) {\n%%b = add i32 %%a, %[1]d\nret i32 %%b\n}\n", mark)
				}
				if _, err := c.Capture(t.Context(), r); err != nil {
					t.Fatal(err)
				}
			}
			compile()
			heap, counted := liveHeap(), c.captures.size
			for range 20 {
				compile()
			}
			heap, counted = liveHeap()-heap, c.captures.size-counted
			if 2*heap > 3*counted || counted > 2*heap {
				t.Errorf("packed %v, detailed %v, %d functions: counted %d bytes, and kept %d", r.Packed, r.Detailed, functions, counted, heap)
			}
		}
	}
}
