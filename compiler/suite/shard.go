package suite

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard takes every Nth RUN line, starting with the Kth, from 1. The zero value takes all.
type Shard struct {
	K int `json:"k"`
	N int `json:"n"`
}

// Set reads "K/N".
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	k, errK := strconv.Atoi(before)
	n, errN := strconv.Atoi(after)
	if errK != nil || errN != nil || k < 1 || k > n {
		return errors.New("a shard is K/N, with K from 1 to N, such as 2/4")
	}
	*s = Shard{k, n}
	return nil
}

func (s Shard) String() string {
	if s.N == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.K, s.N)
}

// has reports whether the shard takes the RUN line of that index, from 0.
func (s Shard) has(index int) bool { return s.N == 0 || index%s.N == s.K-1 }
