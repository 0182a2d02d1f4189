package cache

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestCacheDropsTheLeastRecentlyUsedPastItsSize(t *testing.T) {
	cache := New(10, func(text string) int { return len(text) })
	var computed []string
	for _, text := range []string{"aaaa", "bbbb", "aaaa", "cccc", "aaaa", "bbbb", "over the limit", "over the limit", "bbbb"} {
		got, err := cache.Get(t.Context(), KeyOf([]byte(text)), func(context.Context) (string, bool, error) {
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
		cache := New(10, func(string) int { return 1 })
		first, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := cache.Get(first, Key{}, func(ctx context.Context) (string, bool, error) {
				<-ctx.Done()
				return "", false, ctx.Err()
			})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("the first caller got %v", err)
			}
		}()
		synctest.Wait()
		go func() {
			got, err := cache.Get(t.Context(), Key{}, func(context.Context) (string, bool, error) { return "second", true, nil })
			if got != "second" || err != nil {
				t.Errorf("the second caller got %q, %v", got, err)
			}
		}()
		synctest.Wait()
		cancel()
		synctest.Wait()
	})
}
